"""Launch time and peak memory. Run as a script, this module is the measured process.

Imports are local to each function, so that each variant loads only its own modules.
"""

import sys


def create_bare_window():
    import pyqtgraph
    import sqlalchemy.orm  # noqa: F401
    from PySide6.QtWidgets import QApplication, QMainWindow

    application = QApplication([])
    window, plot = QMainWindow(), pyqtgraph.PlotWidget()
    plot.plot([1, 3, 2])
    window.setCentralWidget(plot)
    window.resize(1366, 768)
    window.show()
    return application, window


def start_product(file):
    from pathlib import Path

    from rallymarshal_ui.shell.application import start_application

    return start_application(Path(file), demo=False)


def copy_campaign_in_play(environment, size):
    """Return a copy of the campaign of size, in stage 2 of a new rally."""
    from rallymarshal.campaign.events.autoplay import play_stage
    from rallymarshal.campaign.extensions import get_adapter
    from rallymarshal.campaign.service import Campaign
    from rallymarshal.campaign.stages.commands import open_stage
    from rallymarshal.core.dice import create_rng

    path, rng = environment.copy_campaign(size), create_rng(str(environment.seed), "launch")
    with Campaign.open_file(path, back_up=False) as campaign:
        start_event = get_adapter("death-rally").start_auto_event
        event_id = campaign.execute_command(start_event, "munich-stockholm", rng)
        campaign.execute_command(play_stage, event_id=event_id)
        campaign.execute_command(open_stage, event_id=event_id)
    campaign.backups.wait_until_idle()
    return path


def measure_launch(*arguments):
    """Return the seconds until the window is usable and until it is complete, and the peak MB."""
    import subprocess
    import time

    start_time = time.perf_counter()
    with subprocess.Popen([sys.executable, __file__, *arguments], stdout=subprocess.PIPE) as child:
        seconds = [child.stdout.readline() and time.perf_counter() - start_time for _ in range(2)]
        return *seconds, int(child.stdout.readline()) / 1024


def run_benchmarks(environment):
    import statistics

    from benchmarks.table import Measurement

    variants = {
        "bare": (),
        "usual": (copy_campaign_in_play(environment, "usual"), "standings"),
        "long": (copy_campaign_in_play(environment, "long"), "standings"),
    }
    variants["charts"] = variants["long"][0], "charts"
    runs = [
        {variant: measure_launch(*arguments) for variant, arguments in variants.items()}
        for _ in range(7)
    ]
    usable, drawn, memory = (
        {variant: statistics.median(run[variant][index] for run in runs) for variant in variants}
        for index in range(3)
    )
    label = "Launch, long, until the stage sheet takes keys"
    yield Measurement(label, usable["long"], usable["bare"], 0.9, "bare")
    yield Measurement(label, usable["long"], usable["usual"], 1.1, "usual")
    for label, variant in (("every panel", "long"), ("a raised Charts dock", "charts")):
        yield Measurement(
            f"The same, until {label} is drawn", drawn[variant], usable["bare"], 1.3, "bare"
        )
    yield Measurement("Peak memory, long", memory["charts"], memory["bare"], 1.1, "bare", "MB")


if __name__ == "__main__":
    application, window = start_product(sys.argv[1]) if sys.argv[1:] else create_bare_window()
    dock = window.race_page.race_window.docks[sys.argv[-1]] if sys.argv[2:] else None
    if dock:
        window.show_dock(dock)
    application.processEvents()
    window.grab()
    print("usable", flush=True)
    for _ in range(3):  # Create the docks' panels, lay them out and paint them.
        application.processEvents()
    print("drawn", flush=True)
    if dock:
        assert dock.panel.isVisible()
        window.reset_layout()  # The next launch must not restore this dock.
    window.close()  # The backup on opening finishes here, and counts toward the peak.
    with open("/proc/self/status") as status:  # noqa: PTH123
        print(next(line.split()[1] for line in status if line.startswith("VmHWM")))
