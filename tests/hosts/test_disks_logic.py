import itertools
import re

import pytest

from plugins.module_utils import linux
from plugins.module_utils.disks import blank, change, fstab, survey
from plugins.module_utils.disks.fstab import Entry
from plugins.module_utils.disks.plan import Layout, Step, entries_after, plan
from plugins.module_utils.disks.survey import Disk
from plugins.module_utils.linux import HostError

MIB = 2**20
LAYOUT = Layout("/data", "xfs", "defaults")
ONE, TWO = (Entry(f"id{n}", f"/data/{n}", "xfs", "defaults") for n in (1, 2))


def ours(entry, path="/dev/a", **fields):
    return Disk(path, signature=entry.filesystem, uuid=entry.uuid, **fields)


@pytest.mark.parametrize(
    ("disk", "reason"),
    [
        (Disk("/dev/a", root=True, partitioned=True), "is the root disk"),
        (Disk("/dev/a", signature="xfs", uuid="theirs"), "holds xfs data that the lab did not make"),
        (Disk("/dev/a", signature="crypto_LUKS"), "holds crypto_LUKS data"),
        (Disk("/dev/a", busy=True), "is in use"),
        (Disk("/dev/a", read_only=True), "is read-only"),
        (Disk("/dev/a", data_at=0), "has no filesystem, but is not blank"),
        (ours(ONE, mounted_at=("/mnt",), busy=True), "is mounted at /mnt"),
        (ours(ONE, busy=True), "is in use"),
    ],
)
def test_one_refusal_stops_every_disk(disk, reason):
    with pytest.raises(HostError, match=f"^/dev/a {reason}.*\nNo disk was changed"):
        plan([Disk("/dev/blank"), disk], [ONE], set(), LAYOUT)


@pytest.mark.parametrize(
    ("layout", "variable"),
    [
        (Layout("/data", "ext4", "defaults"), "disks_filesystem"),
        (Layout("/x", "xfs", "rw"), "disks_mount_root"),
    ],
)
def test_a_change_that_would_lose_data_is_refused(layout, variable):
    with pytest.raises(HostError, match=f"To change {variable}"):
        plan([ours(ONE)], [ONE], set(), layout)


def test_a_copy_of_a_disk_is_refused():
    with pytest.raises(HostError, match="one is a copy"):
        plan([ours(ONE), ours(ONE, "/dev/b")], [ONE], set(), LAYOUT)


def test_a_disk_keeps_its_mount_point_and_a_new_one_fills_the_gap():
    steps = plan([ours(TWO, "/dev/a"), Disk("/dev/b"), Disk("/dev/c")], [ONE, TWO], set(), LAYOUT)
    assert [(step.path, step.entry.point, step.format) for step in steps] == [
        ("/dev/b", "/data/1", True),
        ("/dev/a", "/data/2", False),
        ("/dev/c", "/data/3", True),
    ]
    assert ONE not in entries_after(steps, [ONE, TWO])


def test_an_absent_disk_stays_the_labs():
    assert set(entries_after(plan([ours(TWO)], [ONE, TWO], set(), LAYOUT), [ONE, TWO])) == {ONE, TWO}


@pytest.mark.parametrize(
    ("root", "options"), [("data", "rw"), ("/", "rw"), ("/a\nb", "rw"), ("/a", "rw 0 0"), ("/a", "")]
)
def test_text_that_would_break_fstab_is_refused(root, options):
    with pytest.raises(HostError, match="disks_mount_"):
        Layout(root, "xfs", options).check()


def test_a_mount_never_hides_anything(tmp_path):
    (tmp_path / "1/kafka").mkdir(parents=True)
    steps = [Step("/dev/a", Entry("id", str(tmp_path / "1"), "xfs", "rw"), format=True, mount=True)]
    assert change.blocked_points(steps, set()) == []
    assert "something else" in change.blocked_points(steps, {str(tmp_path / "1")})[0]
    (tmp_path / "1/kafka/meta.properties").touch()
    assert "would hide" in change.blocked_points(steps, set())[0]


def test_fstab_keeps_every_other_line():
    theirs = "# UUID=a /old xfs x-brokerlab 0 0\r\n\n"
    theirs += "LABEL=r\t/ ext4 defaults 0 1\n//nas/\udcff /mnt/a\\040b/ cifs\n"
    entry = Entry("id", "/my disks\\é/1", "xfs", "noatime,logbsize=256k")
    added = fstab.with_entries(theirs, [entry])
    assert added == f"{theirs}UUID=id /my\\040disks\\134é/1 xfs {entry.options},nofail,x-brokerlab 0 2\n"
    assert fstab.entries(added) == [entry]
    assert fstab.other_points(added) == {"", "/mnt/a b"}
    assert fstab.with_entries(added, []) == theirs
    assert fstab.entries(fstab.with_entries(theirs.rstrip(), [entry])) == [entry]


@pytest.mark.parametrize("options", ["nofail", "noatime,nofail", "defaults"])
def test_options_that_fstab_gets_anyway_change_nothing_the_second_time(options):
    entry = Entry("id", "/data/1", "xfs", options)
    once = fstab.with_entries("", [entry]) + "tmpfs /tmp tmpfs rw 0 0\n"
    assert fstab.with_entries(once, [entry]) == once


def test_a_large_disk_is_read_at_both_ends_and_evenly():
    size = 2**40 + 512
    offsets = blank.offsets(size, 1024)
    assert len(offsets) <= 1024
    assert (offsets[0], offsets[-1]) == (0, 2**40)
    assert max(b - a for a, b in itertools.pairwise(offsets)) < size / 750
    assert blank.offsets(3 * MIB - 1, 1024) == [0, MIB, 2 * MIB]


def test_a_disk_that_was_given_up_is_blank_until_someone_writes_to_it(tmp_path):
    disk = tmp_path / "disk"
    disk.write_bytes(b"records " * (MIB // 2))
    assert blank.first_data(str(disk), 16) == 0
    blank.give_up(str(disk), 16)
    assert blank.first_data(str(disk), 1024) is None
    disk.write_bytes(disk.read_bytes()[:-4] + b"mine")
    assert blank.first_data(str(disk), 16) is not None


@pytest.mark.parametrize(
    ("names", "count", "message"),
    [
        (["a", "gone"], 0, "gone did not appear in 0 s"),
        (["all"], 3, "1 of the 3 disks did not appear"),
        (["all"], 1, "disks_count is 1, but"),
        (["a", "all"], 0, "are the same disk"),
    ],
)
def test_the_disks_found_must_be_the_disks_meant(monkeypatch, names, count, message):
    found = {"a": {"8:0": "a"}, "all": {"8:0": "x", "8:16": "y"}, "gone": {}}
    monkeypatch.setattr(survey, "matches", found.get)
    with pytest.raises(HostError, match=message):
        survey.find(names, count, 0)


def test_a_file_is_not_a_disk(tmp_path):
    with pytest.raises(HostError, match=re.escape(f"{tmp_path} is not a block device")):
        survey.find([str(tmp_path)], 0, 0)


def test_a_folder_belongs_to_the_deepest_and_latest_mount():
    mounts = linux.parse_mounts(
        "1 0 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
        "2 1 8:16 / /a\\040-\\040b rw - xfs /dev/sdb rw\n"
        "3 2 8:32 / /a\\040-\\040b rw,noatime - xfs /dev/sdc rw,discard\n"
    )
    assert linux.mount_of("/a - b/not/yet", mounts).options == ("rw", "noatime", "discard")
    assert linux.mount_of("/a - bc", mounts).point == "/"
