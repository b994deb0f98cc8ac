#![no_main]

libfuzzer_sys::fuzz_target!(|case: tilefall_fuzz::PuyoCase| case.check());
