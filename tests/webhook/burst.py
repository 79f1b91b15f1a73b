"""Many workloads on one database, and raises of them that all arrive at once."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.webhook import objects

TEAM_SIZE = 20


def crowd(release, workloads, spare):
    """Each has one pod of ten connections, and the database has room for `spare` more pods."""
    home = release.namespace()
    release.create(objects.database(home, 10 * (workloads + spare)))
    env = {objects.URL: objects.url(home)}

    def create(namespace):
        team = [objects.deployment(namespace, f"app-{n}", env=env) for n in range(TEAM_SIZE)]
        with contextlib.closing(release.plane.connect()) as connection:
            assert all(release.attempt(each, connection=connection)[0] == 201 for each in team)
        return team

    with ThreadPoolExecutor(4) as pool:
        teams = pool.map(create, [release.namespace() for _ in range(workloads // TEAM_SIZE)])
        return [app for team in teams for app in team]


def burst(release, apps):
    """Gives each a second pod. Returns how many were stored, and how many retries that took."""
    plane, start = release.plane, threading.Barrier(len(apps))

    def scale(app):
        with contextlib.closing(plane.connect()) as connection:
            connection.connect()
            start.wait()
            request = "PATCH", f"{objects.path(app)}/scale", {"spec": {"replicas": 2}}, connection
            retries = 0
            while plane.request(*request)[0] == 503:
                retries += 1
            stored = plane.request("GET", objects.path(app), None, connection)[1]
            return stored["spec"]["replicas"] - 1, retries

    with ThreadPoolExecutor(len(apps)) as pool:
        return tuple(map(sum, zip(*pool.map(scale, apps), strict=True)))
