#![no_main]

tilefall_fuzz::target!(ExpectimaxCase);
