"""librdkafka's rdkafka_performance, compiled on the load host from the distribution's copy of its source."""

from collections.abc import Sequence

from brokerlab.kafka.fleet import Launch
from brokerlab.suite.model import Point
from brokerlab.trials.programs.tool import Count, Inputs, Summary
from brokerlab.trials.watch import TrialFailed

_PROGRAM = "./rdkafka_performance"
_MOST_RECORDS = 2**31 - 1  # the tool counts in an int
_BUILD = """\
[ -x rdkafka_performance ] && exit
source=$(ls /usr/share/doc/librdkafka*/examples/rdkafka_performance.c* 2>/dev/null | head -n 1)
if [ -z "$source" ] || ! command -v cc >/dev/null; then
  echo "The librdkafka driver needs a C compiler and /usr/share/doc/librdkafka-dev/examples."
  echo "Install gcc, libc6-dev and librdkafka-dev, with dpkg set to keep documentation."
  exit 1
fi
gzip -cdf "$source" | sed -E 's|^#include ".*/([a-z]+[.]h)"|#include "\\1"|' >tool.c
cc -O2 -w -I. -I/usr/include/librdkafka -o rdkafka_performance tool.c -lrdkafka
"""
# The example includes two of librdkafka's private headers, which no package has. This stands in for them.
_HEADER = """\
#pragma once
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
typedef int64_t rd_ts_t;
#define rd_snprintf snprintf
#define RD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RD_MAX(a, b) ((a) > (b) ? (a) : (b))
static inline rd_ts_t rd_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (rd_ts_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
/* Progress must come through the pipe as it happens. */
__attribute__((constructor)) static void by_lines(void) { setvbuf(stdout, NULL, _IOLBF, 0); }
"""
# A table row every 20 ms, and none of the library's JSON statistics, which would come as often.
_OUTPUT = ("-u", "-i", "20", "-T", "0")
_PRODUCER_COLUMNS, _CONSUMER_COLUMNS = 11, 8
_OLD_SCRAM = (
    " Kafka 4 refuses the SCRAM of librdkafka before 2.6.1, whatever the password. "
    "Install a later one on the load hosts, or use another driver."
)


class Librdkafka:
    def __init__(self, point: Point) -> None:
        self._point = point
        # The tool would set 1000 in place of the library's default.
        lingers = "queue.buffering.max.ms" in point.producer
        self._producer = ({} if lingers else {"linger.ms": "5"}) | point.producer
        self._consumer = {"heartbeat.interval.ms": "250"} | point.consumer

    def inputs(self) -> Inputs:
        return Inputs(
            texts={"rd.h": _HEADER, "rdtime.h": ""},
            librdkafka_settings={"producer.conf": self._producer, "consumer.conf": self._consumer},
        )

    def set_up(self) -> list[str]:
        return ["/bin/sh", "-c", _BUILD]

    def producer(self, launch: Launch, topic: str, records: int | None, rate: float | None) -> list[str]:
        if records and records > _MOST_RECORDS:
            raise TrialFailed(f"rdkafka_performance sends at most {_MOST_RECORDS:,} records. Add producers.")
        return [
            *(_PROGRAM, "-P", "-t", topic, "-s", str(self._point.record_size), "-X", "file=producer.conf"),
            *(("-c", str(records)) if records else ()),
            *(("-r", str(rate)) if rate else ()),
            *_OUTPUT,
        ]

    def consumer(self, launch: Launch, topic: str, group: str | None, partitions: Sequence[int]) -> list[str]:
        assigned = ["-C", "-o", "beginning", *(word for each in partitions for word in ("-p", str(each)))]
        return [
            _PROGRAM,
            *(["-G", group] if group else assigned),
            "-t",
            topic,
            "-X",
            "file=consumer.conf",
            *_OUTPUT,
        ]

    def count(self, line: str) -> Count | None:
        cells = [cell.strip() for cell in line.split("|")[1:]]
        if len(cells) not in (_PRODUCER_COLUMNS, _CONSUMER_COLUMNS) or not cells[0].isdigit():
            return None
        if len(cells) == _PRODUCER_COLUMNS:
            return Count(records=int(cells[4]), errors=int(cells[7]), elapsed=int(cells[0]) / 1000)
        return Count(records=int(cells[1]), errors=int(cells[6]))

    def refusal(self, line: str) -> str | None:
        _, refused, why = line.partition("SASL authentication error: ")
        advice = _OLD_SCRAM if "SCRAM" in why else ""
        return f"librdkafka's login was refused: {why.partition(' (after ')[0]}.{advice}" if refused else None

    def summary(self, outputs: Sequence[Sequence[str]]) -> Summary:
        paced = outputs and not isinstance(self._point.rate, str)
        note = "rdkafka_performance never makes up lost time, so it runs somewhat under a set rate."
        return Summary(notes=[note] if paced else [])

    def settings(self) -> dict[str, dict[str, str]]:
        return {}
