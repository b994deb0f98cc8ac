#![no_main]

tilefall_fuzz::target!(EndgamesCase);
