"""The files of an analysis."""

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from stylemix.store.tables import FilePart

PART_BYTES = 8 * 2**20


def write(db: Session, analysis_id: str, path: str, content: bytes) -> None:
    """Replaces any earlier file with this path."""
    db.execute(delete(FilePart).filter_by(analysis_id=analysis_id, path=path))
    for part, start in enumerate(range(0, len(content) or 1, PART_BYTES)):
        piece = content[start : start + PART_BYTES]
        db.execute(
            insert(FilePart).values(
                analysis_id=analysis_id, path=path, part=part, size=len(piece), content=piece
            )
        )


def read(db: Session, analysis_id: str, path: str) -> bytes | None:
    query = select(FilePart.content).filter_by(analysis_id=analysis_id, path=path).order_by(FilePart.part)
    pieces = db.scalars(query).all()
    return b"".join(pieces) if pieces else None


def paths(db: Session, analysis_id: str) -> list[str]:
    return sorted(db.scalars(select(FilePart.path).filter_by(analysis_id=analysis_id, part=0)))


def delete_folder(db: Session, analysis_id: str, folder: str) -> None:
    db.execute(delete(FilePart).filter_by(analysis_id=analysis_id).where(FilePart.path.startswith(folder)))
