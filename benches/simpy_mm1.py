"""An M/M/1 queue at load 0.9 in SimPy, with the statistics of a GPSS report.

`cargo bench --bench lines` runs this if GPSS_SIMPY_PYTHON names a Python that has SimPy.
"""

import random
import time
from collections.abc import Generator

import simpy

CUSTOMERS = 500_000
ARRIVAL_RATE = 0.9

Process = Generator[simpy.Event, None, None]


class Shop:
    def __init__(self) -> None:
        self.env = simpy.Environment()
        self.server = simpy.Resource(self.env)
        self.draws = random.Random(1)
        self.finished = self.env.event()
        self.entries = self.zero_waits = self.longest = self.served = 0
        self.waited = self.busy = self.time_in_system = 0.0

    def arrivals(self) -> Process:
        while True:
            yield self.env.timeout(self.draws.expovariate(ARRIVAL_RATE))
            self.env.process(self.customer())

    def customer(self) -> Process:
        arrived = self.env.now
        self.entries += 1
        self.longest = max(self.longest, len(self.server.queue) + 1)
        with self.server.request() as turn:
            yield turn
            wait, service = self.env.now - arrived, self.draws.expovariate(1)
            self.zero_waits += wait == 0
            self.waited += wait
            yield self.env.timeout(service)
        self.busy += service
        self.time_in_system += wait + service
        self.served += 1
        if self.served == CUSTOMERS:
            self.finished.succeed()


def main() -> None:
    start = time.perf_counter_ns()
    shop = Shop()
    shop.env.process(shop.arrivals())
    shop.env.run(shop.finished)
    print(f"nanoseconds for each customer: {(time.perf_counter_ns() - start) / CUSTOMERS:.0f}")
    print(f"time in system: {shop.time_in_system / CUSTOMERS:.3f}")
    print(f"utilization: {shop.busy / shop.env.now:.3f}")
    print(f"mean wait: {shop.waited / shop.entries:.3f}")
    print(f"zero waits: {shop.zero_waits} of {shop.entries}")
    print(f"longest queue: {shop.longest}")


if __name__ == "__main__":
    main()
