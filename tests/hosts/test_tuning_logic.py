import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils import linux
from plugins.module_utils.linux import HostError, Mount
from plugins.module_utils.tuning import boot, converge, record, request, rivals, state
from plugins.module_utils.tuning.settings import Setting, sysctl

RATIO, BYTES, SWAP = map(sysctl, ("vm.dirty_ratio", "vm.dirty_bytes", "vm.swappiness"))
SCHEDULER, REQUESTS = (Setting("queue", "/dev/a", name) for name in ("scheduler", "nr_requests"))
ORIGINAL = {RATIO: "0", BYTES: "50000000", SWAP: "60", SCHEDULER: "none", REQUESTS: "100"}
MOUNT = Mount("/data", "8:0", "xfs", "/dev/a", ("rw", "relatime", "logbufs=8"))


class FakeKernel:
    """Linux's rules for these settings, which the VM's test checks on the real thing."""

    def __init__(self):
        self.values = dict(ORIGINAL)
        self.writes = 0

    def read(self, setting):
        return self.values.get(setting)

    def write(self, setting, value):
        most = 1023 if self.values[SCHEDULER] == "none" else 2048
        too_much = {REQUESTS: most, SWAP: 200}
        if (setting, value) == (BYTES, "0") or (setting in too_much and int(value) > too_much[setting]):
            raise HostError(f"refused {setting}.")
        if value != self.values[setting]:
            resets = {RATIO: {BYTES: "0"}, BYTES: {RATIO: "0"}, SCHEDULER: {REQUESTS: "256"}}
            self.values.update({**resets.get(setting, {}), setting: value})
        self.writes += 1


def tune(asked, old, kernel):
    todo = converge.plan(asked, old, kernel)
    converge.carry_out(todo, kernel)
    return state.parse(todo.state.text())


choices = [
    [{RATIO: "35"}, {BYTES: "8192"}, {RATIO: "10", BYTES: "0"}],
    [{SWAP: "1"}, {SWAP: "60"}],
    [{SCHEDULER: "none"}, {SCHEDULER: "mq-deadline"}],
    [{REQUESTS: "64"}, {REQUESTS: "1500"}, {REQUESTS: "4096"}],
]
requests = st.tuples(*(st.sampled_from([{}, *each]) for each in choices)).map(
    lambda parts: {setting: value for part in parts for setting, value in part.items()}
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(requests, min_size=1, max_size=5))
def test_the_result_depends_on_the_last_request_alone_and_can_be_undone(history):
    kernel, direct, saved = FakeKernel(), FakeKernel(), state.State()
    for asked in history:
        saved = tune(asked, saved, kernel)
    tune(history[-1], state.State(), direct)
    assert kernel.values == direct.values

    kernel.writes = 0
    assert tune(history[-1], saved, kernel) == saved
    assert kernel.writes == 0

    assert tune({}, saved, kernel) == state.State()
    assert kernel.values == ORIGINAL


@pytest.mark.parametrize(("scheduler", "most"), [("none", "1023"), ("mq-deadline", "2048")])
def test_too_many_requests_become_the_most_that_the_device_takes(scheduler, most):
    kernel, asked = FakeKernel(), {SCHEDULER: scheduler, REQUESTS: "4096"}
    saved = tune(asked, state.State(), kernel)
    assert record.shortfalls(asked, saved, kernel) == [
        f"nr_requests of /dev/a is {most}, not 4096: that is the most that the device takes."
    ]


def test_a_refused_value_undoes_the_others():
    kernel = FakeKernel()
    with pytest.raises(HostError, match=r"refused vm\.swappiness\. The host's settings are as they were"):
        tune({RATIO: "35", SCHEDULER: "mq-deadline", SWAP: "999"}, state.State(), kernel)
    assert kernel.values == ORIGINAL


def test_a_run_that_is_cut_short_can_be_undone():
    kernel = FakeKernel()
    todo = converge.plan({RATIO: "35"}, state.State(), kernel)
    converge.carry_out(todo, kernel)
    tune({}, state.State(todo.originals()), kernel)
    assert kernel.values == ORIGINAL


def test_drift_is_named_and_mended():
    kernel, asked = FakeKernel(), {SWAP: "1"}
    saved = tune(asked, state.State(), kernel)
    kernel.write(SWAP, "30")
    assert "is 30, not 1: something changed it" in record.shortfalls(asked, saved, kernel)[0]
    assert tune(asked, saved, kernel).originals == {SWAP: "60"}
    assert kernel.read(SWAP) == "1"


def test_damaged_originals_are_an_error():
    with pytest.raises(HostError, match="is damaged"):
        state.parse('{"originals": [[')


@pytest.mark.parametrize(
    ("kernel", "disk", "message"),
    [
        ({"vm.swappiness": "1\nvm.panic_on_oom = 1"}, {}, "one line of text"),
        ({"vm.swappiness": None}, {}, "one line of text"),
        ({"swappiness": "1"}, {}, "not the name of a sysctl"),
        ({"vm/swappiness": "1"}, {}, "not the name of a sysctl"),
        ({"vm.dirty_ratio": 10, "vm.dirty_bytes": 8192}, {}, "Keep one of them"),
        ({}, {"readahead_kb": "1"}, "Did you mean read_ahead_kb"),
        ({}, {"nr_requests": "4k"}, "not a whole number"),
        ({}, {"scheduler": "none; true"}, "not valid"),
        ({}, {"mount_options": "noatime,relatime"}, "contradicts"),
        ({}, {"mount_options": "logbufs=8,largeio"}, "largeio cannot be switched on"),
    ],
)
def test_bad_input_is_named(kernel, disk, message):
    volume = request.Volume(MOUNT, (REQUESTS,))
    with pytest.raises(HostError, match=message):
        request.build(request.kernel_section(kernel), request.disk_section(disk), [volume])


def test_the_devices_under_lvm_raid_and_partitions_are_tuned(tmp_path, monkeypatch):
    for n, name in enumerate(["dm-0", "md0", "sda", "sda/sda1", "sdb"]):
        (tmp_path / name / "slaves").mkdir(parents=True)
        (tmp_path / name / "dev").write_text(f"4095:{n}")
    for mark in ("sda/mq", "sdb/mq", "sda/sda1/partition"):
        (tmp_path / mark).touch()
    for upper, lower in [("dm-0", "md0"), ("md0", "sda/sda1"), ("md0", "sdb")]:
        (tmp_path / upper / "slaves" / lower.split("/")[-1]).symlink_to(tmp_path / lower)
    (tmp_path / MOUNT.number).symlink_to("dm-0")
    monkeypatch.setattr(linux, "SYS_BLOCK", tmp_path)
    monkeypatch.setattr(linux, "mounts", lambda: [MOUNT])

    volumes = request.volumes(["/data/a", "/data/b"], [])
    asked = request.build({}, {"read_ahead_kb": "8192", "nr_requests": "64"}, volumes)
    assert sorted(map(str, asked.values)) == [
        *(f"nr_requests of /dev/{name}" for name in ("sda", "sdb")),
        *(f"read_ahead_kb of /dev/{name}" for name in ("dm-0", "md0", "sda", "sdb")),
    ]


def test_a_folder_on_no_disk_is_said():
    asked = request.build({}, {"read_ahead_kb": "8192"}, [request.Volume(MOUNT, ())])
    assert asked.impossible == ["read_ahead_kb is not 8192: no disk under /data (xfs) has that setting."]


def test_what_a_boot_reads():
    asked = {RATIO: "35", BYTES: "0", REQUESTS: "4096", SCHEDULER: "none"}
    files = boot.files(
        state.State(ORIGINAL, asked, {REQUESTS: "1023"}), [request.Volume(MOUNT, tuple(asked))]
    )
    assert files[boot.SYSCTL_FILE].splitlines()[1:] == ["vm.dirty_ratio = 35"]
    assert "\nqueue /data scheduler none\nqueue /data nr_requests 1023\n" in files[boot.SCRIPT]
    assert boot.mount_unit("/") == "-.mount"
    assert boot.mount_unit("/my disks/a-b") == r"my\x20disks-a\x2db.mount"


def test_later_sysctl_files_and_tuned_are_named(tmp_path):
    tree = {
        "etc/sysctl.d/10-early.conf": "vm.swappiness = 10",
        "usr/lib/sysctl.d/zzz.conf": "# vm.swappiness = 11\n-vm/swappiness=12\nvm.dirty_ratio = 35",
        "usr/lib/sysctl.d/zzzz.conf": "vm.swappiness = 13",
        "etc/sysctl.d/zzzz.conf": "vm.dirty_bytes = 8192",
        "etc/tuned/active_profile": "guest\n",
        "usr/lib/tuned/guest/tuned.conf": "[main]\ninclude=fast\n[sysctl]\nvm.swappiness = 30",
        "usr/lib/tuned/fast/tuned.conf": "[disk]\nreadahead=>4096\nelevator=bfq\n[sysctl]\nvm.swappiness=10",
    }
    for name, text in tree.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    asked = {SWAP: "1", RATIO: "35", SCHEDULER: "none", Setting("queue", "/dev/a", "read_ahead_kb"): "8192"}

    def named():
        return [sentence.partition(", which")[0] for sentence in rivals.find(asked, tmp_path)]

    files = [
        "/usr/lib/sysctl.d/zzz.conf sets vm.swappiness to 12",
        "/etc/sysctl.d/zzzz.conf sets vm.dirty_bytes to 8192",
    ]
    assert named() == files
    wants = tmp_path / "etc/systemd/system/multi-user.target.wants"
    wants.mkdir(parents=True)
    (wants / "tuned.service").symlink_to("tuned")
    assert named() == [
        *files,
        "tuned's profile guest sets scheduler to bfq",
        "tuned's profile guest sets vm.swappiness to 30",
    ]
