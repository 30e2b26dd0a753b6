maskwright_program(example_extract SOURCES extract.cpp LINK maskwright::engine maskwright::model)
