// Loads the Windows add-on as Godot would, finds its entry point, and checks that it outlives being freed.
#include <stdio.h>
#include <windows.h>

static int fail(const char *what) {
    printf("The Windows add-on %s (error %lu).\n", what, GetLastError());
    return 1;
}

int main(void) {
    HMODULE library = LoadLibraryA("addons\\ovenbird\\bin\\ovenbird_godot.x86_64.dll");
    if (!library) return fail("does not load");
    if (!GetProcAddress(library, "gdext_rust_init")) return fail("has no entry point");
    FreeLibrary(library);
    if (!GetModuleHandleA("ovenbird_godot.x86_64.dll")) return fail("was unloaded, though its threads may be running");
    puts("The Windows add-on loads, has its entry point, and stays loaded.");
    return 0;
}
