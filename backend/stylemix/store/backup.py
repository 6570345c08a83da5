"""A backup is one SQLite file, whichever database it was taken from or is restored to."""

import shutil
import tempfile
from pathlib import Path

from sqlalchemy import Engine, LargeBinary, insert, inspect, select
from sqlalchemy.exc import DatabaseError

from stylemix.spec.errors import InputError
from stylemix.store.database import connect, migrate, sqlite_url
from stylemix.store.tables import Base


def back_up(engine: Engine, path: Path) -> None:
    """Copy one moment's state, while servers and workers go on."""
    if path.exists():
        raise InputError(f"{path} already exists. Choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    migrate(engine, upgrade=False)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / "backup.db"
        target = connect(sqlite_url(draft))
        migrate(target)
        _copy(engine, target)
        target.dispose()
        draft.rename(path)


def restore(path: Path, engine: Engine) -> None:
    """Fill an empty database from a backup of this or any earlier version."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with tempfile.TemporaryDirectory() as folder:
        source = connect(sqlite_url(shutil.copyfile(path, Path(folder) / "backup.db")))
        try:
            if not _is_stylemix(source):
                raise InputError(f"{path} is not a Stylemix backup.")
            migrate(source)
            migrate(engine)
            _copy(source, engine)
        finally:
            source.dispose()


def _is_stylemix(engine: Engine) -> bool:
    try:
        return inspect(engine).has_table("analyses")
    except DatabaseError:
        return False


def _copy(source: Engine, target: Engine) -> None:
    with source.connect() as reader, target.begin() as writer:
        is_sqlite = source.name == "sqlite"
        reader.exec_driver_sql("BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        if writer.scalar(select(Base.metadata.tables["users"].c.id).limit(1)):
            raise InputError(
                "The database is already in use. Restore into a new one, before its first start."
            )
        for table in Base.metadata.sorted_tables:
            if table.name in ("workers", "counters"):
                continue
            batch = 1 if any(isinstance(column.type, LargeBinary) for column in table.columns) else 500
            for rows in (
                reader.execute(select(table).execution_options(yield_per=batch)).mappings().partitions()
            ):
                writer.execute(insert(table), [dict(row) for row in rows])
