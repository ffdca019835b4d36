/*
 * Fills the gaps between Wine 8 and what a Bun executable expects of Windows, so that the executables under test run
 * unchanged. It is installed as bcryptprimitives.dll, which Wine 8 lacks and every Bun executable imports. When it is
 * loaded, it points some of the executable's other imports at the replacements below.
 */
#include <windows.h>
#include <delayimp.h>
#include <wchar.h>
#include <winternl.h>

/* Windows exports RtlGenRandom under this name. */
BOOLEAN NTAPI SystemFunction036(PVOID bytes, ULONG count);

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return SystemFunction036(bytes, count); }

static DWORD WINAPI keep_memory(void) { return ERROR_SUCCESS; }

static BOOL WINAPI refuse_as_unsupported(void) {
  SetLastError(ERROR_NOT_SUPPORTED);
  return FALSE;
}

/* An ordinary account may not make a symbolic link. Wine 8 reports success and makes nothing. */
static BOOL WINAPI refuse_as_unprivileged(void) {
  SetLastError(ERROR_PRIVILEGE_NOT_HELD);
  return FALSE;
}

/* Wine 8 names a folder by its volume, and then cannot open that name. The first is C:, and the only other one Z:. */
static NTSTATUS NTAPI open_by_drive(PHANDLE file, ACCESS_MASK access, POBJECT_ATTRIBUTES target,
                                    PIO_STATUS_BLOCK status, PLARGE_INTEGER size, ULONG attributes, ULONG sharing,
                                    ULONG disposition, ULONG options, PVOID extended, ULONG extended_size) {
  static const WCHAR volume[] = L"\\Device\\HarddiskVolume";
  const int volume_length = ARRAYSIZE(volume) - 1;
  const UNICODE_STRING *given = target->ObjectName;
  const int rest_length = given ? (int)(given->Length / sizeof(WCHAR)) - volume_length : -1;
  OBJECT_ATTRIBUTES opened = *target;
  WCHAR path[4096];
  UNICODE_STRING name;
  if (rest_length > 0 && rest_length < 4000 && wmemcmp(given->Buffer, volume, volume_length) == 0) {
    const WCHAR *number = given->Buffer + volume_length;
    wcscpy(path, *number == L'1' ? L"\\??\\C:" : L"\\??\\Z:");
    wcsncat(path, number + 1, rest_length - 1);
    RtlInitUnicodeString(&name, path);
    opened.ObjectName = &name;
  }
  return NtCreateFile(file, access, &opened, status, size, attributes, sharing, disposition, options, extended,
                      extended_size);
}

/* Wine 8 has only the older of the two requests to delete an open file. */
static NTSTATUS NTAPI delete_the_older_way(HANDLE file, PIO_STATUS_BLOCK status, PVOID request, ULONG size,
                                           FILE_INFORMATION_CLASS kind) {
  const int FileDispositionInformationEx = 64;
  BOOLEAN deletes = TRUE;
  if (kind != FileDispositionInformationEx) return NtSetInformationFile(file, status, request, size, kind);
  return NtSetInformationFile(file, status, &deletes, sizeof deletes, FileDispositionInformation);
}

static const struct {
  const char *name;
  void *function;
} REPLACEMENTS[] = {
    {"CreateSymbolicLinkW", refuse_as_unprivileged},
    {"DiscardVirtualMemory", keep_memory},
    {"GetAppContainerNamedObjectPath", refuse_as_unsupported},
    {"NtCreateFile", open_by_drive},
    {"NtSetInformationFile", delete_the_older_way},
    {"SaferiIsExecutableFileType", refuse_as_unsupported},
};

/* An address in the executable's headers counts from the start of its image. */
static void *locate(ULONG_PTR address) { return (char *)GetModuleHandleW(NULL) + address; }

/* The two tables list one library's imports in the same order: their names, and the addresses that are called. */
static void replace_imports(const IMAGE_THUNK_DATA *names, IMAGE_THUNK_DATA *addresses) {
  for (int at = 0; names[at].u1.AddressOfData; at++) {
    if (IMAGE_SNAP_BY_ORDINAL(names[at].u1.Ordinal)) continue;
    const IMAGE_IMPORT_BY_NAME *import = locate(names[at].u1.AddressOfData);
    for (size_t row = 0; row < ARRAYSIZE(REPLACEMENTS); row++) {
      if (strcmp((const char *)import->Name, REPLACEMENTS[row].name) != 0) continue;
      DWORD protection;
      VirtualProtect(&addresses[at], sizeof *addresses, PAGE_READWRITE, &protection);
      addresses[at].u1.Function = (ULONG_PTR)REPLACEMENTS[row].function;
      VirtualProtect(&addresses[at], sizeof *addresses, protection, &protection);
    }
  }
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, LPVOID reserved) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  const IMAGE_NT_HEADERS *headers = locate(((IMAGE_DOS_HEADER *)locate(0))->e_lfanew);
  const DWORD at_start = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  const DWORD on_first_use = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT].VirtualAddress;
  for (const IMAGE_IMPORT_DESCRIPTOR *entry = locate(at_start); at_start && entry->Name; entry++)
    replace_imports(locate(entry->OriginalFirstThunk), locate(entry->FirstThunk));
  for (const ImgDelayDescr *entry = locate(on_first_use); on_first_use && entry->rvaDLLName; entry++)
    replace_imports(locate(entry->rvaINT), locate(entry->rvaIAT));
  return TRUE;
}
