maskwright_library(engine
  SOURCES compiler.cpp constraint.cpp constraint_cache.cpp matcher.cpp
  PUBLIC maskwright::fsm
  PRIVATE Threads::Threads)
