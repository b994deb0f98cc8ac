#![no_main]

libfuzzer_sys::fuzz_target!(|case: tilefall_fuzz::Game2048Case| case.check());
