"""Housekeeping in a folder: each delivery counts once, however its file is moved, compressed or linked."""

import gzip
import os
import random
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from file_views import create, forget, ids, mode, refresh, stops, write


def compress(file, to=None, keep=False):
    write(to or file.with_name(file.name + ".gz"), gzip.compress(file.read_bytes()))
    if not keep:
        file.unlink()


def unpack(file):
    write(file.with_suffix(""), gzip.decompress(file.read_bytes()))
    file.unlink()


def archive(to, *files):
    with zipfile.ZipFile(to, "w") as zipped:
        for file in files:
            zipped.write(file, file.name)
            file.unlink()


def upload(file, to):
    """Moves a file as a cloud does, which gives it a new time."""
    write(to, file.read_bytes())
    file.unlink()


CHORES = {
    "gzip": lambda folder: compress(folder / "a.csv"),
    "gzip and keep": lambda folder: compress(folder / "a.csv", keep=True),
    "rotate": lambda folder: compress(folder / "a.csv", folder / "a.csv.1.gz"),
    "zip": lambda folder: archive(folder / "a.zip", folder / "a.csv"),
    "zip together": lambda folder: archive(folder / "may.zip", folder / "a.csv", folder / "b.csv"),
    "unpack": lambda folder: unpack(folder / "c.csv.gz"),
    "compress again": lambda folder: write(folder / "c.csv.gz", gzip.compress(b"id\n3\n", mtime=1)),
    "upload": lambda folder: upload(folder / "a.csv", folder / "done/a.csv"),
    "symbolic link": lambda folder: (folder / "0-latest.csv").symlink_to("a.csv"),
    "hard link": lambda folder: (folder / "0-latest.csv").hardlink_to(folder / "a.csv"),
}


@pytest.mark.parametrize("chore", CHORES)
def test_housekeeping_adds_no_row(mlv, folder, chore):
    write(folder / "a.csv", "id\n1\n")
    write(folder / "b.csv", "id\n2\n")
    write(folder / "c.csv.gz", gzip.compress(b"id\n3\n"))
    create(mlv)
    CHORES[chore](folder)
    assert refresh(mlv)["policy"] == "NoRefresh"
    refresh(mlv, "--full")
    assert ids(mlv) == [1, 2, 3]


@pytest.mark.parametrize("refresh_mode", ["APPEND_ONLY", "MIRROR"])
def test_a_file_that_is_there_twice_from_the_start_counts_once(mlv, folder, refresh_mode):
    write(folder / "2024/a.csv", "id\n1\n")
    compress(folder / "2024/a.csv", keep=True)
    (folder / "0-current").symlink_to("2024")
    write(folder / "2025/a.csv", "id\n1\n")
    create(mlv, mode(refresh_mode))
    assert refresh(mlv)["policy"] == "NoRefresh"
    assert mlv.rows("SELECT * FROM v ORDER BY 2") == [[1, "Files/in/2024/a.csv"], [1, "Files/in/2025/a.csv"]]


def test_a_file_that_grew_on_its_way_to_the_archive_gives_only_its_new_rows(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    create(mlv)
    write(folder / "done/a.csv.gz", gzip.compress(b"id\n1\n2\n"))
    write(folder / "a.csv", "id\n3\n")
    refresh(mlv, "--incremental")
    assert ids(mlv) == [1, 2, 3]


@pytest.mark.parametrize("content", ["id\n1\n", "id\n1\n2\n"])
@pytest.mark.parametrize(("answer", "earlier"), [("NEW", [1]), ("MOVED", []), ("FORGET", [])])
def test_content_that_comes_again_under_another_name_is_asked_about(mlv, folder, content, answer, earlier):
    write(folder / "monday/sales.csv", "id\n1\n")
    create(mlv)
    shutil.rmtree(folder / "monday")
    write(folder / "tuesday/sales.csv", content)
    assert "Files/in/tuesday/sales.csv" in stops(mlv)
    if answer == "FORGET":
        forget(mlv, "FILES 'in/monday/sales.csv'")
    else:
        mlv.sql(f"ALTER MATERIALIZED LAKE VIEW v SET {mode(answer, 'mlv.repeatedFiles')}")
    refresh(mlv)
    mlv.sql("ALTER MATERIALIZED LAKE VIEW v UNSET TBLPROPERTIES IF EXISTS ('mlv.repeatedFiles')")
    assert refresh(mlv)["policy"] == "NoRefresh"
    assert ids(mlv) == earlier + [int(line) for line in content.split()[1:]]


def test_a_name_that_comes_back_with_equal_content_is_asked_about(mlv, folder, tmp_path):
    write(folder / "daily.csv", "id\n1\n")
    create(mlv)
    (folder / "daily.csv").rename(tmp_path / "away.csv")
    refresh(mlv)
    write(folder / "daily.csv", "id\n1\n")
    assert "give it a name of its own" in stops(mlv)
    (tmp_path / "away.csv").replace(folder / "daily.csv")
    assert refresh(mlv)["policy"] == "NoRefresh"


def test_what_is_only_partly_new_is_asked_about(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    create(mlv)
    write(folder / "done/a.csv", "id\n1\n")
    assert "is also in Files/in/a.csv" in stops(mlv)
    (folder / "done/a.csv").unlink()

    write(folder / "b.csv", "id\n2\n")
    archive(folder / "all.zip", folder / "a.csv", folder / "b.csv")
    assert "holds new files, and also the content of Files/in/a.csv" in stops(mlv)
    (folder / "all.zip").unlink()

    write(folder / "done/a.csv", "id\n9\n")
    assert "named like it" in stops(mlv)


def test_a_file_without_rows_resembles_no_other(mlv, folder):
    for name, content in {"a": "id\n1\n", "b": "id\n", "c": ""}.items():
        write(folder / f"{name}.csv", content)
    create(mlv)
    for file in list(folder.iterdir()):
        file.unlink()
    write(folder / "d.csv", "id\n2\n")
    write(folder / "e.csv", "id\n")
    refresh(mlv)
    assert ids(mlv) == [1, 2]


@dataclass
class Delivery:
    file: Path
    ids: list[int]

    def save(self):
        content = "".join(f"{line}\n" for line in ["id", *self.ids]).encode()
        write(self.file, gzip.compress(content) if self.file.suffix == ".gz" else content)


class History:
    """Does chores in a folder, and knows the ids that a view of it must have."""

    def __init__(self, folder, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.present, self.cleared = [], []
        self.count = 0

    def number(self):
        self.count += 1
        return self.count

    def deliver(self):
        self.present.append(Delivery(self.folder / f"{self.number()}.csv", [self.number()]))
        self.present[-1].save()

    def chore(self, delivery):
        """Between two refreshes a file gets one chore, which is all that its name and time can tell of."""
        file, kind = delivery.file, self.random.choice(["grow", "pack", "archive", "rename", "touch", "link", "clear"])
        if kind in ("grow", "pack", "archive"):
            file.unlink()
            if kind == "pack":
                delivery.file = file.with_suffix("") if file.suffix == ".gz" else file.with_name(file.name + ".gz")
            elif kind == "archive":
                delivery.file = file.parent / "done" / file.name
            if kind == "grow" or self.random.random() < 0.4:
                delivery.ids.append(self.number())
            delivery.save()
        elif kind == "rename":
            delivery.file = file.rename(self.folder / f"{self.number()}{''.join(file.suffixes)}")
        elif kind == "touch":
            os.utime(file)
        elif kind == "link":
            (self.folder / f"0-{self.number()}.csv").symlink_to(file)
        else:
            file.unlink()
            self.present.remove(delivery)
            self.cleared.append(delivery)

    def advance(self):
        for delivery in self.random.sample(self.present, min(3, len(self.present))):
            self.chore(delivery)
        for link in self.folder.glob("0-*"):
            if not link.exists():
                link.unlink()
        for _ in range(self.random.randrange(3)):
            self.deliver()

    def ids(self, refresh_mode):
        deliveries = self.present + (self.cleared if refresh_mode == "APPEND_ONLY" else [])
        return sorted(number for delivery in deliveries for number in delivery.ids)


@pytest.mark.parametrize("refresh_mode", ["APPEND_ONLY", "MIRROR"])
def test_random_histories_give_each_delivery_once(mlv, folder, long, refresh_mode):
    for seed in range(20 if long else 1):
        history = History(folder / str(seed), seed)
        history.deliver()
        mlv.sql("DROP MATERIALIZED LAKE VIEW IF EXISTS v")
        create(mlv, mode(refresh_mode), path=f"in/{seed}")
        for step in range(12):
            history.advance()
            action = history.random.choice(["refresh", "refresh", "full", "replace", "lose records"])
            if action == "lose records":
                shutil.rmtree(mlv.folder("dbo.v") / "_mlv")
            if action == "replace":
                create(mlv, mode(refresh_mode), f"(id {history.random.choice(['INT', 'BIGINT'])})", path=f"in/{seed}")
            else:
                refresh(mlv, *(["--full"] if action == "full" else []))
            assert ids(mlv) == history.ids(refresh_mode), f"seed {seed}, step {step}"
