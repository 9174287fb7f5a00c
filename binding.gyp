{
  "target_defaults": {
    "cflags": ["-Wall", "-Wextra", "-Werror", "-O2", "-fvisibility=hidden"],
    "cflags_c": ["-std=gnu11"],
    "defines": ["_GNU_SOURCE"],
    "include_dirs": ["native/shared"]
  },
  "targets": [
    {
      "target_name": "ordeal",
      "sources": ["<!@(ls native/addon/*.cc)"],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS", "NODE_ADDON_API_CPP_EXCEPTIONS_ALL"],
      # Node-API needs no more than C++17, which gcc 8 has.
      "cflags_cc!": ["-fno-exceptions", "-std=gnu++20"],
      "cflags_cc": ["-std=gnu++17"]
    },
    {
      # Not gyp's shared_library, which would give it a soname: programs must record its whole path.
      "target_name": "runtime",
      "type": "executable",
      "product_name": "libordeal.so",
      "sources": ["<!@(ls native/runtime/*.c)"],
      "defines!": ["_FILE_OFFSET_BITS=64", "_LARGEFILE_SOURCE"],
      "cflags!": ["-O3"],
      "cflags": [
        "-g",
        "-fPIC",
        "-U_FORTIFY_SOURCE",
        # Old headers define stat and others inline, under the names that the wrappers take.
        "-D__NO_INLINE__",
        "-fno-builtin",
        "-fno-omit-frame-pointer",
        "-fno-optimize-sibling-calls",
        "-fno-plt",
        "-fno-stack-protector",
        "-fno-strict-aliasing",
        "-Wno-attribute-alias",
        "-Wno-unknown-warning-option"
      ],
      "ldflags": [
        "-shared",
        "-static-libgcc",
        "-Wl,--as-needed,-z,now,-Bsymbolic,--exclude-libs,ALL",
        "-Wl,--version-script=../native/runtime/exports.map"
      ],
      "libraries": ["-ldl"]
    },
    {
      "target_name": "ordeal-cc",
      "type": "executable",
      "sources": ["<!@(ls native/compiler/*.c)"],
      "ldflags": ["-Wl,--as-needed"]
    },
    {
      "target_name": "ordeal-launcher",
      "type": "executable",
      "sources": ["<!@(ls native/launcher/*.c)"],
      "ldflags": ["-Wl,--as-needed"]
    }
  ]
}
