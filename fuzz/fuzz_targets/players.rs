#![no_main]

libfuzzer_sys::fuzz_target!(|case: tilefall_fuzz::PlayersCase| case.check());
