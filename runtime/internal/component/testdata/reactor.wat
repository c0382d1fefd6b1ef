;; A plugin that answers 1 once _initialize has run, and 0 before. To make reactor.wasm:
;;   wasm-tools component embed manifests/plugin.wit reactor.wat | wasm-tools component new - -o reactor.wasm
(module
  (memory (export "memory") 1)
  (data (i32.const 4) "\18\00\00\00\01")
  (data (i32.const 24) "0")
  (func (export "_initialize") (i32.store8 (i32.const 24) (i32.const 0x31)))
  (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) (i32.const 1024))
  (func (export "orion:plugin/functions@1.0.0#invoke") (param i32 i32 i32 i32) (result i32) (i32.const 0))
  (func (export "cabi_post_orion:plugin/functions@1.0.0#invoke") (param i32)))
