// The loaded executable and libraries. Those under the lane's code roots are the user's.
#include "run.h"
#include "stack.h"
#include "wrap.h"
#include <fcntl.h>
#include <limits.h>
#include <link.h>

enum { MAX_MODULES = 1024 };

struct module {
    struct range code;
    uintptr_t bias;
    uint32_t id; // 0 unless it is the user's
};

struct range program_code, program_image, runtime_image;
static struct zone modules;

static struct module *module_containing(uintptr_t address) {
    for (struct module *module = (void *)modules.base; (char *)module < modules.base + modules.used; module++)
        if (within(module->code, address)) return module;
    return NULL;
}

static bool resolve(const char *path, char *resolved) {
    char link[40] = "/proc/thread-self/fd/";
    long fd = SYS(openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
    if (fd < 0) return false;
    text_append_number(link, sizeof link, (unsigned long)fd);
    long length = SYS(readlinkat, AT_FDCWD, link, resolved, PATH_MAX - 1);
    SYS(close, fd);
    if (length > 0) resolved[length] = '\0';
    return length > 0;
}

static bool is_under_root(const char *resolved) {
    for (const char *root = setup.roots; *root; root += text_length(root) + 1)
        if (path_under(resolved, root)) return true;
    return false;
}

bool is_user_path(const char *path) {
    char resolved[PATH_MAX] = "";
    return resolve(path, resolved) && is_under_root(resolved);
}

// Lanes see copies of one file under different folders, so the id depends on its name and layout alone.
static uint32_t announce(const char *path, size_t code_size) {
    const char *name = path;
    for (const char *letter = path; *letter; letter++)
        if (*letter == '/') name = letter + 1;
    struct module_event event = {(uint32_t)mix(text_hash(name), code_size) | 1, (uint32_t)text_length(path)};
    if (!table_find(&channel->stacks, event.id)) {
        log_emit(EVENT_MODULE, &event, sizeof event, path, event.path_size);
        table_obtain(&channel->stacks, event.id, 0);
    }
    return event.id;
}

static int add_module(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    struct range code = {UINTPTR_MAX, 0}, image = code;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        if (part->p_type != PT_LOAD) continue;
        uintptr_t start = info->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
        image = (struct range){smaller(image.start, start), larger(image.end, end)};
        if (part->p_flags & PF_X) code = (struct range){smaller(code.start, start), larger(code.end, end + 1)};
    }
    if (!code.end || module_containing(code.start) || modules.used == modules.capacity) return 0;
    bool is_program = !modules.used, is_runtime = within(code, (uintptr_t)add_module);
    struct module module = {code, info->dlpi_addr, 0};
    char path[PATH_MAX] = "";
    if (is_runtime)
        runtime_image = (struct range){image.start, round_up(image.end, page_size)};
    else if (resolve(is_program ? "/proc/self/exe" : info->dlpi_name, path))
        if (is_program || is_under_root(path)) module.id = announce(path, code.end - code.start);
    if (is_program) {
        program_code = code;
        program_image = image;
    }
    *(struct module *)(modules.base + modules.used) = module;
    atomic_thread_fence(memory_order_release);
    modules.used += sizeof module;
    return 0;
}

// The loader's lock, held while it iterates, keeps two threads from adding at once.
void modules_refresh(void) {
    if (!modules.base) zone_open(&modules, MAX_MODULES * sizeof(struct module));
    dl_iterate_phdr(add_module, NULL);
}

// dlopen is not wrapped, since it searches by its caller's address: a library is noticed when its code first calls.
bool module_locate(uintptr_t address, struct code_address *located) {
    if (!program_code.end) return false;
    const struct module *module = module_containing(address);
    if (!module) {
        modules_refresh();
        module = module_containing(address);
    }
    if (!module || !module->id) return false;
    *located = (struct code_address){module->id, (uint32_t)(address - module->bias)};
    return true;
}

static int holds_module(struct dl_phdr_info *info, size_t size, void *module) {
    (void)size;
    return info->dlpi_addr == ((struct module *)module)->bias;
}

WRAP(int, dlclose, (void *library)) {
    int result = REAL(dlclose)(library);
    for (struct module *module = (void *)modules.base; (char *)module < modules.base + modules.used; module++)
        if (!dl_iterate_phdr(holds_module, module)) module->code.end = module->code.start;
    stacks_forget_addresses();
    return result;
}
