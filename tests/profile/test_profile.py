import subprocess
from dataclasses import replace

import pytest

from brokerlab.errors import InputError
from brokerlab.profile import jvm
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import HostShape, resolve
from brokerlab.tools.java import java

GIB = 1 << 30
HOST = HostShape(cores=8, memory_bytes=32 * GIB, brokers=3, kafka_version="4.4.0", metadata_mode="kraft")


@pytest.fixture
def tuning(tmp_path):
    def of(text, overrides=None, host=HOST):
        (file := tmp_path / "mine.yml").write_text(text, encoding="utf-8")
        return resolve(load_profile(file), host, overrides)

    return of


def test_stock_touches_only_the_jvm():
    stock = resolve(load_profile("stock"), HOST, {})
    assert stock.jvm_flags[:4] == ["-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20"]
    assert stock.kernel == stock.disk == stock.broker == stock.zookeeper == {}


@pytest.mark.parametrize(("memory", "sharing", "heap"), [(4, 1, 1), (32, 1, 6), (256, 1, 10), (32, 4, 2)])
def test_throughput_fits_the_host(memory, sharing, heap):
    tuned = resolve(load_profile("throughput"), replace(HOST, memory_bytes=memory * GIB, sharing=sharing))
    assert tuned.heap_bytes == heap * GIB
    assert (tuned.broker["num.network.threads"], tuned.broker["num.io.threads"]) == ("9", "16")
    assert tuned.kernel["net.ipv4.tcp_rmem"] == "4096 131072 16777216"


def test_zookeepers_keys_are_for_its_mode_only():
    profile, older = load_profile("throughput"), replace(HOST, kafka_version="3.9.2")
    key = "zookeeper.session.timeout.ms"
    assert key not in resolve(profile, older).broker
    assert resolve(profile, replace(older, metadata_mode="zookeeper")).broker[key] == "20000"


@pytest.mark.parametrize("name", ["stock", "throughput"])
def test_a_real_jvm_takes_the_flags(name):
    flags = resolve(load_profile(name), replace(HOST, memory_bytes=2 * GIB)).jvm_flags
    assert subprocess.run([java(), *flags, "-version"], capture_output=True).returncode == 0


def test_a_profile_rests_on_stock_or_on_what_it_extends(tuning):
    assert tuning("broker: {num.io.threads: 3}").heap_bytes == GIB
    tuned = tuning("extends: throughput\nbroker: {num.io.threads: unset}\nkernel: {vm.dirty_bytes: 1GiB}")
    assert "num.io.threads" not in tuned.broker
    assert "vm.dirty_ratio" not in tuned.kernel
    assert tuned.kernel["vm.dirty_bytes"] == str(GIB)


def test_an_override_beats_the_same_setting_among_the_flags(tuning):
    text = "jvm: {flags: -Xms2G -Xmx4G -XX:MaxGCPauseMillis=50 -Xss256k}"
    assert {"-Xms2g", "-Xmx4g", "-XX:MaxGCPauseMillis=50"} <= set(tuning(text).jvm_flags)
    flags = tuning(text, {"jvm": {"heap": str(GIB), "MaxGCPauseMillis": "5", "UseZGC": "true"}}).jvm_flags
    assert [flag for flag in flags if flag.startswith(("-Xm", "-Xs", "-XX:MaxGC", "-XX:+Use"))] == [
        *("-Xms1g", "-Xmx1g", "-XX:MaxGCPauseMillis=5", "-XX:+UseZGC", "-Xss256k")
    ]


def test_a_flag_is_unlocked_before_it_is_used():
    section = {"G1NewSizePercent": "10", "UnlockExperimentalVMOptions": "true"}
    assert jvm.flags(section) == ["-XX:+UnlockExperimentalVMOptions", "-XX:G1NewSizePercent=10"]


def test_a_broker_value_stays_as_typed(tuning):
    text = 'allow_keys: [my.*]\nbroker:\n  my.note: " a=b\\\\c\\nnext=1 \u2013 żółć 2 * cores"'
    typed = " a=b\\c\nnext=1 \u2013 żółć 2 * cores"
    assert tuning(text).broker == {"my.note": typed}
    assert tuning("name: x", {"broker": {"my.note": typed}}).broker == {"my.note": typed}


def test_values_are_put_as_their_readers_take_them(tuning):
    tuned = tuning(
        "zookeeper: {forceSync: false}\ndisk: {read_ahead_kb: 8MiB, mount_options: [NoAtime, discard]}"
    )
    assert tuned.zookeeper == {"forceSync": "no"}
    assert tuned.disk == {"read_ahead_kb": "8192", "mount_options": "noatime,discard"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("jvm: {flags: -XX:MMetaspaceSize=96m}", "MMetaspaceSize=96m.*Did you mean MetaspaceSize"),
        ("jvm: {flags: -Xmx4G \u2013Xms4G}", "en dash.*Write -Xms4G"),
        ("jvm:\n  flags:\n    - \u2013Xms4G", "en dash"),
        ("jvm: {flags: Xms4G}", "not a JVM flag"),
        ("jvm: {flags: -XX:+UseZGC -XX:+UseG1GC}", "one collector"),
        ("jvm: {flags: -Xms4g}", "larger than heap"),
        ("jvm: {heap: 1g, flags: -Xmx2g}", "set twice"),
        ("jvm: {heap: 6}", "too small for a heap"),
        ("jvm: {MaxGCPauseMillis: soon}", "not a time"),
        ("jvm: {flags: -Djavax.net.ssl.keyStorePassword=x}", "secret"),
        ("broker: {num.io.thread: 8}", "Did you mean num.io.threads"),
        ("broker: {log.dirs: /x}", "from the inventory"),
        ("broker: {log.message.format.version: '3.0'}", "was last in 3.9"),
        ("kernel: {vm.dirty_ration: 5}", "Did you mean vm.dirty_ratio"),
        ("kernel: {vm.dirty_ratio: 135}", "most is 100"),
        ("kernel: {vm.dirty_ratio: 5, vm.dirty_bytes: 1GiB}", "keeps only one"),
        ('kernel: {net.core.default_qdisc: "fq\\nvm.x=1"}', "not a sysctl's value"),
        ("disk: {readahead_kb: 1}", "Did you mean read_ahead_kb"),
        ("disk: {mount_options: noatime.}", "expected mount options"),
        ("zookeeper: {dataDir: /x}", "from the inventory"),
        ("kernal: {}", "Did you mean kernel"),
        ("extends: mine.yml", "circle"),
        ("extends: thruput", "Did you mean throughput"),
    ],
)
def test_faults_are_named(tuning, text, message):
    with pytest.raises(InputError, match=rf"mine\.yml:\d: .*{message}"):
        tuning(text)
