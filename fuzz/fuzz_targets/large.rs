#![no_main]

libfuzzer_sys::fuzz_target!(|case: tilefall_fuzz::LargeCase| case.check());
