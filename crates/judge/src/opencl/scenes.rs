//! What the format of the kernel tests cannot express: pipes between two kernels, and printed text.

use std::io::{Read, Seek};
use std::os::fd::AsRawFd;

use super::*;

const ITEMS: usize = 16;

const PIPES: &str = "
typedef struct { char tag; long2 numbers; } Packet;
kernel void produce(write_only pipe int plain, write_only pipe Packet reserved, global int *out) {
    int id = get_global_id(0), square = id * id;
    int failed = write_pipe(plain, &square);
    reserve_id_t place = work_group_reserve_write_pipe(reserved, get_local_size(0));
    Packet packet = {id, (long2)(id, 1L << 40)};
    failed |= !is_valid_reserve_id(place) || write_pipe(reserved, place, id, &packet);
    work_group_commit_write_pipe(reserved, place);
    if (failed) out[0] = -1;
}
kernel void consume(read_only pipe int plain, read_only pipe Packet reserved, global int *out) {
    out[1] = get_pipe_num_packets(plain);
    out[2] = get_pipe_max_packets(plain);
    for (int square; read_pipe(plain, &square) == 0;) out[3] += square;
    reserve_id_t place = reserve_read_pipe(reserved, 16);
    for (int index = 0; index < 16; index += 5) {
        Packet packet;
        out[0] |= read_pipe(reserved, place, index, &packet);
        out[4 + index / 5] = packet.tag + 100 * packet.numbers.x + (packet.numbers.y >> 40);
    }
    commit_read_pipe(reserved, place);
    out[8] = is_valid_reserve_id(reserve_read_pipe(reserved, 1));
}";
const PIPE_RESULTS: [i32; 9] = [0, 16, 32, 1240, 1, 506, 1011, 1516, 0];

const PRINTS: &str = r#"
kernel void print(global int *in) {
    printf("plain\n");
    printf("%d %5u %#x %ld %hhd %c|%s|\n", -in[0], in[0], in[1], (long)in[0] << 40, (char)in[1], 'a' + in[0], "text");
    printf("%.2f %e %g\n", in[0] / 4.0f, in[1] * 0.5, -0.125f * in[0]);
    printf("%v4hld %.1v2hlf %v3hhu\n", (int4)(1, 2, 3, in[0]), (float2)(in[0], 0.5f), (uchar3)(in[1]));
}"#;
const PRINTED: &str = "plain\n-7     7 0xfe 7696581394432 -2 h|text|\n1.75 1.270000e+02 -0.875\n\
                       1,2,3,7 7.0,0.5 254,254,254\n";

fn outcome<T: PartialEq + std::fmt::Debug>(found: T, expected: T) -> Outcome {
    if found == expected { Outcome::Pass } else { Outcome::Fail(format!("{found:?} is not {expected:?}")) }
}

impl Runtime {
    /// Each scene's name and outcome.
    pub fn scenes(&self, options: &Options) -> [(&'static str, Outcome); 2] {
        [("pipes", self.pipes(options)), ("printf", self.prints(options))]
            .map(|(name, outcome)| (name, outcome.unwrap_or_else(Outcome::from)))
    }

    /// Runs one work-group to its end.
    fn launch(&self, program: Handle, name: &CStr, objects: &[Handle], items: usize) -> Result<()> {
        let kernel = create!(self, clCreateKernel(program => Handle, name.as_ptr() => *const c_char));
        for (index, object) in objects.iter().enumerate() {
            self.set(kernel, index, size_of::<Handle>(), std::ptr::from_ref(object).cast())?;
        }
        command!(self, clEnqueueNDRangeKernel(self.queue => Handle, kernel => Handle, 1 => u32,
            null() => *const usize, &items => *const usize, &items => *const usize, 0 => u32,
            null_mut() => Handle, null_mut() => Handle));
        command!(self, clFinish(self.queue => Handle));
        Ok(())
    }

    fn pipes(&self, options: &Options) -> Result<Outcome> {
        let program = self.build(&Source::new("pipes.cl", PIPES), options)?;
        let pipe = |packet_size: u32| {
            Ok(create!(self, clCreatePipe(self.context => Handle, 0 => u64, packet_size => u32,
                2 * ITEMS as u32 => u32, null() => *const isize)))
        };
        let mut results = [0i32; PIPE_RESULTS.len()];
        let out = self.buffer(&[0; size_of_val(&PIPE_RESULTS)])?;
        let objects = [pipe(4)?, pipe(32)?, out];
        self.launch(program, c"produce", &objects, ITEMS)?;
        self.launch(program, c"consume", &objects, 1)?;
        command!(self, clEnqueueReadBuffer(self.queue => Handle, out => Handle, CL_TRUE => u32, 0 => usize,
            size_of_val(&results) => usize, results.as_mut_ptr() => *mut i32, 0 => u32, null_mut() => Handle,
            null_mut() => Handle));
        Ok(outcome(results, PIPE_RESULTS))
    }

    fn prints(&self, options: &Options) -> Result<Outcome> {
        let program = self.build(&Source::new("printf.cl", PRINTS), options)?;
        let numbers = self.buffer([7, 254].map(i32::to_le_bytes).as_flattened())?;
        let mut file = tempfile::tempfile()?;
        let original = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned()?;
        // SAFETY: both descriptors are open, and flushing every C stream is always allowed.
        let print_to =
            |descriptor| unsafe { (libc::fflush(null_mut()), libc::dup2(descriptor, libc::STDOUT_FILENO)) };
        print_to(file.as_raw_fd());
        let launched = self.launch(program, c"print", &[numbers], 1);
        print_to(original.as_raw_fd());
        launched?;
        let mut printed = String::new();
        file.rewind()?;
        file.read_to_string(&mut printed)?;
        Ok(outcome(printed.as_str(), PRINTED))
    }
}
