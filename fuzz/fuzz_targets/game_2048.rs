#![no_main]

tilefall_fuzz::target!(Game2048Case);
