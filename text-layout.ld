/* Moves code that ordinary play does not run out of .text. Linux maps 64 kB around each executed page, so such code
   would otherwise be resident too. build.rs passes this script to the linker; the order never affects behavior.
   Each pattern matches mangled names, in which a path segment is prefixed by its length. */
SECTIONS {
  /* The compiler emits these generics once, in an arbitrary crate, and all other crates call that copy. */
  .text.shared_generics : { *(.text.*8grow_one*) *(.text.*9drop_slow*) *(.text.*11RawVecInner*) }
  .text.rarely_used : {
    /* The GPU presenter. */
    *(.text.*naga*) *(.text.*wgpu*) *(.text.*3ash*) *(.text.*4glow*)
    *(.text.*spirv*) *(.text.*gpu_alloc*)
    /* Wayland and the clipboard, which are unused under X11 or until the first copy. */
    *(.text.*wayland*) *(.text.*smithay*) *(.text.*sctk_adwaita*) *(.text.*wl_clipboard*)
    *(.text.*arboard*) *(.text.*tree_magic*)
    /* D-Bus: screen readers and the dark mode setting. */
    *(.text.*zbus*) *(.text.*zvariant*) *(.text.*atspi*) *(.text.*accesskit_unix*)
    *(.text.*accesskit_consumer*) *(.text.*mundy*) *(.text.*async_executor*) *(.text.*async_io*)
    /* Image and audio decoders, and uncommon font formats. */
    *(.text.*zune_*) *(.text.*image_webp*) *(.text.*moxcms*) *(.text.*pxfm*)
    *(.text.*symphonia_core*) *(.text.*symphonia_format*) *(.text.*3cff*) *(.text.*autohint*) *(.text.*fontconfig_parser*)
    /* Parsers and error reports for other commands. */
    *(.text.*serde_saphyr*) *(.text.*granit_parser*) *(.text.*regex_automata*) *(.text.*regex_syntax*)
    *(.text.*aho_corasick*) *(.text.*globset*) *(.text.*erased_serde*) *(.text.*toml_edit*)
    *(.text.*codespan*) *(.text.*clap_mangen*) *(.text.*9full_moon3ast*)
    /* The search. */
    *(.text.*8analysis6search*) *(.text.*rayon*)
  }
} INSERT AFTER .text;
