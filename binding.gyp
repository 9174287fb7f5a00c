{
  "target_defaults": {
    "cflags": ["-Wall", "-Wextra", "-Werror", "-O2", "-fvisibility=hidden"],
    "cflags_c": ["-std=gnu11"],
    "defines": ["_GNU_SOURCE"],
    "include_dirs": ["native/shared"]
  },
  "targets": [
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
