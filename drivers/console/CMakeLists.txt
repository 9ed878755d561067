riffle_component(NAME console SOURCES main.c keyboard.c screen.c)
