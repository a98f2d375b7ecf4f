"""A second story for `build_weeks`, from another trade and in other words."""

from tests.synthesis.weeks import Planted, Story

FIRMWARE = Story(
    [
        Planted(
            "correction",
            "unwrap",
            [
                "please don't unwrap in library code, return the error",
                "there's an unwrap in the driver again, we never unwrap outside tests",
                "no unwraps in the library crates",
            ],
        ),
        Planted(
            "correction",
            "British",
            [
                "we write British spelling in the manual",
                "nope, British spelling please: colour",
                "can you keep to British English spelling",
            ],
        ),
        Planted(
            "correction",
            "bindings",
            [
                "don't edit the generated bindings by hand",
                "bindings.rs is generated, never touch it",
                "hey, stop changing the generated bindings, run bindgen",
                "you edited the generated bindings again",
            ],
        ),
        Planted(
            "correction",
            "clippy",
            [
                "run clippy before you push",
                "you didn't run clippy",
                "never push without running clippy first",
            ],
        ),
        Planted(
            "error",
            "FLASH",
            [
                "Exit code 101\n   Compiling fw v0.3.0\nrust-lld: error: section '.text' will not "
                "fit in region 'FLASH': overflowed by 1204 bytes",
                "Exit code 101\nrust-lld: error: section '.text' will not fit in region 'FLASH': "
                "overflowed by 88 bytes\nerror: could not compile `fw`",
                "Exit code 101\nerror: linking with `rust-lld` failed: exit status: 1\n  = note: "
                "rust-lld: error: section '.text' will not fit in region 'FLASH': overflowed by 4",
            ],
        ),
    ],
    {
        "correction": [
            *["go ahead", "ok do it", "/clear", "thanks!", "keep going", "ship it"] * 3,
            *["what does this function do?", "that didn't work", "it's still broken"] * 3,
            *["don't worry about it", "no, the other one", "explain that again"] * 3,
            *(f"write a driver for the {it} sensor" for it in ("humidity", "pressure", "light")),
            "don't block in the interrupt handler",
            "don't allocate in the panic handler",
            "don't print from the bootloader",
            "enable the watchdog in debug builds",
            "keep the watchdog enabled for debug builds",
            "disable the watchdog in debug builds",
            "name the pins after the schematic",
        ],
        "error": [
            *["Exit code 101\nerror: could not compile `fw` due to 2 previous errors"] * 3,
            *["String to replace not found in file.", "Command timed out after 2m 0s"] * 3,
            *(
                f"error[E0425]: cannot find value `{it}` in this scope"
                for it in ("gain", "rx", "led")
            ),
            "Error: no probe was found",
        ],
    },
    [
        f"{verb} the {thing}"
        for verb in ("Work on", "Have a look at")
        for thing in """radio modem bootloader timers uart spi charger buzzer display keypad
        antenna logger scheduler eeprom gyroscope compass relay heater fan pump""".split()  # noqa: SIM905
    ],
)
