import subprocess

from sqlalchemy import select

from stylemix.jobs.celery_app import CeleryRunner
from stylemix.store.database import open_database
from stylemix.store.settings import Settings
from stylemix.store.tables import Worker
from tests.lab import Postgres, Redis, free_port, program
from tests.serving import Process, wait_for


def is_reachable(url):
    return CeleryRunner(Settings(broker_url=url)).is_reachable()


def test_rediss_needs_a_trusted_certificate_for_that_host(tmp_path, monkeypatch):
    key, certificate, port = tmp_path / "key", tmp_path / "certificate", free_port()
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True)
    files = ["--tls-cert-file", certificate, "--tls-key-file", key]
    with Redis("--tls-port", str(port), "--tls-auth-clients", "no", *files) as redis:
        url = f"rediss://:{redis.password}@127.0.0.1:{port}/0"
        assert not is_reachable(url)
        assert is_reachable(f"{url}?ssl_ca_certs={certificate}")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert is_reachable(url)
        assert not is_reachable(url.replace("127.0.0.1", "localhost"))


def test_another_applications_broker_in_the_environment_is_not_used(monkeypatch):
    with Redis() as ours, Redis() as theirs:
        monkeypatch.setenv("CELERY_BROKER_URL", theirs.url)
        theirs.crash()
        assert is_reachable(ours.url)


def test_a_pool_process_that_starts_while_postgres_is_away_gets_its_slot(tmp_path):
    with Postgres() as postgres, Redis() as redis:
        url = postgres.new_database()
        database = open_database(Settings(database_url=url))

        def reporting():
            with database() as db:
                return set(db.scalars(select(Worker.name)))

        with Process(tmp_path, "worker", database_url=url, broker_url=redis.url) as worker:
            first = wait_for(reporting)
            [old] = worker.process.children()
            postgres.crash()
            old.kill()
            wait_for(lambda: any(new != old and new.children() for new in worker.process.children()), 60)
            postgres.start()
            assert len(wait_for(lambda: reporting() - first)) == 1
