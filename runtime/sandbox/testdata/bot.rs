//! A program that does what each view says. It calls WASI itself, so it builds for wasm32-unknown-unknown.
#![no_main]

use std::hint::black_box;

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn fd_read(fd: u32, buffers: *const [usize; 2], count: usize, read: *mut usize) -> u32;
    fn fd_write(fd: u32, buffers: *const [usize; 2], count: usize, written: *mut usize) -> u32;
    fn proc_exit(status: u32) -> !;
}

fn say(text: &str) {
    let line = format!("{text}\n");
    unsafe { fd_write(1, &[line.as_ptr() as usize, line.len()], 1, &mut 0) };
}

fn descend(depth: u32) -> u32 {
    black_box(descend as fn(u32) -> u32)(depth + 1) + 1
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    for turn in 1.. {
        let (mut line, mut length) = ([0u8; 64], 0);
        unsafe { fd_read(0, &[line.as_mut_ptr() as usize, line.len()], 1, &mut length) };
        match line[..length].trim_ascii() {
            b"turn" => say(&turn.to_string()),
            b"vectors" => {
                let roots: Vec<f32> = (0..black_box(64)).map(|n| (n as f32 - 2.0).sqrt()).collect();
                say(&format!("{:x} {}", roots[0].to_bits(), roots[51]));
            }
            b"spin" => loop {
                black_box(());
            },
            b"flood" => loop {
                say("xxxxxxxxxxxxxxxx");
            },
            b"eat" => loop {
                black_box(Vec::leak(vec![1u8; 1 << 20]));
            },
            b"recurse" => say(&descend(0).to_string()),
            _ => unsafe { proc_exit(3) },
        }
    }
}
