/* What Debian's libstdc++ takes from glibc and musl lacks. The binary under test sees none of it. */
#pragma GCC visibility push(hidden)

void *__dso_handle = &__dso_handle;
char __libc_single_threaded = 0;

/* A thread's C++ objects are not destroyed when it ends. */
int __cxa_thread_atexit_impl(void) { return 0; }

/* Bun throws no C++ exception, and uses neither C++'s random devices nor its locales. */
void _dl_find_object(void) { __builtin_trap(); }
void arc4random(void) { __builtin_trap(); }
void __strftime_l(void) { __builtin_trap(); }

#ifdef __aarch64__
/* The CPU is taken to have no optional instructions. */
unsigned long __getauxval(void) { return 0; }
#endif
