//! Transfers on a real device, under the validation layer, with and without unified memory.
//! Launches need modules, so they are tested with the compiler.

use spiracl_runtime::*;

/// Runs `test` on the device as it is, and as if it were a GPU with memory of its own.
fn on_both_memories(test: impl Fn(&Device)) {
    let mut adapter = Instance::new(true).unwrap().default_adapter().unwrap();
    for device in [(adapter.info.kind, adapter.info.unified_memory), (DeviceKind::DiscreteGpu, false)] {
        (adapter.info.kind, adapter.info.unified_memory) = device;
        let device = adapter.open().unwrap();
        test(&device);
        device.finish().unwrap();
    }
}

fn pattern(length: usize) -> Vec<u8> {
    (0..251).cycle().take(251 * 64).collect::<Vec<u8>>().repeat(length / (251 * 64) + 1)[..length].to_vec()
}

fn at(buffer: &Buffer, offset: u64) -> Place<'_> {
    Place::Buffer(buffer, Layout::at(offset))
}

#[test]
fn transfers_longer_than_all_staging_memory_arrive_whole() {
    on_both_memories(|device| {
        let data = pattern((41 << 20) + 3);
        let (first, second) = (device.buffer_from(&data).unwrap(), device.buffer(data.len() as u64).unwrap());
        let extent = [first.size(), 1, 1];
        device.copy(at(&first, 0), at(&second, 0), extent).unwrap();
        let snapshot = device.download(at(&second, 0), extent).unwrap();
        assert!(device.read_to_vec(&second).unwrap() == data);
        device.fill(at(&second, 0), extent, &[0]).unwrap();
        let mut result = vec![0; data.len()];
        snapshot.finish(&mut result, Layout::at(0)).unwrap();
        assert!(result == data);
    });
}

#[test]
fn dependent_commands_take_effect_in_order() {
    on_both_memories(|device| {
        let buffers: Vec<_> = (0..3).map(|_| device.buffer_from(&[0; 64]).unwrap()).collect();
        let mut model = [[0u8; 64]; 3];
        for step in 0..600usize {
            let (source, target, offset) = (step % 3, (step + 1 + step / 7 % 2) % 3, step * 5 % 56);
            match step % 5 {
                0 => {
                    device.write_buffer(&buffers[target], offset as u64, &[step as u8; 8]).unwrap();
                    model[target][offset..][..8].fill(step as u8);
                }
                1 => {
                    device.fill(at(&buffers[target], offset as u64), [4, 1, 1], &[step as u8]).unwrap();
                    model[target][offset..][..4].fill(step as u8);
                }
                _ => {
                    device
                        .copy(at(&buffers[source], 3), at(&buffers[target], offset as u64), [7, 1, 1])
                        .unwrap();
                    let bytes = model[source];
                    model[target][offset..][..7].copy_from_slice(&bytes[3..10]);
                }
            }
        }
        for (buffer, expected) in buffers.iter().zip(model) {
            assert_eq!(device.read_to_vec(buffer).unwrap(), expected);
        }
    });
}

#[test]
fn fills_repeat_wide_patterns_and_leave_the_rest() {
    on_both_memories(|device| {
        let buffer = device.buffer_from(&vec![9; 600_000]).unwrap();
        device.fill(at(&buffer, 128), [128 * 4000, 1, 1], &pattern(128)).unwrap();
        let mut expected = [vec![9; 128], pattern(128).repeat(4000)].concat();
        expected.resize(600_000, 9);
        assert!(device.read_to_vec(&buffer).unwrap() == expected);
    });
}

#[test]
fn rectangles_and_slices_reach_the_right_bytes() {
    on_both_memories(|device| {
        let alignment = device.info().limits.buffer_alignment;
        let whole = device.buffer_from(&pattern(1024)).unwrap();
        let slice = whole.slice(alignment, 200).unwrap();
        let rows = Layout { offset: 1, row_pitch: 10, slice_pitch: 100 };
        let mut result = [0; 8];
        device.read(Place::Buffer(&slice, rows), [2, 2, 2], &mut result, Layout::packed([2, 2, 2])).unwrap();
        assert_eq!(
            result,
            [1, 2, 11, 12, 101, 102, 111, 112].map(|offset| ((alignment + offset) % 251) as u8)
        );
    });
}

#[test]
fn images_of_every_kind_copy_to_and_from_each_other() {
    use ImageKind::*;
    let format = ImageFormat { order: ChannelOrder::Rgba, data_type: ChannelType::UnsignedInt8 };
    let shapes = [
        (Line, [9, 1, 1]),
        (Buffer, [9, 1, 1]),
        (LineArray, [9, 3, 1]),
        (Plane, [9, 3, 1]),
        (PlaneArray, [9, 3, 2]),
        (Volume, [9, 3, 2]),
    ];
    on_both_memories(|device| {
        for (from, to) in shapes.into_iter().flat_map(|from| shapes.map(|to| (from, to))) {
            let [source, target] = [from, to].map(|(kind, size)| ImageDescription { kind, format, size });
            let data = pattern(source.extent().iter().product::<u64>() as usize);
            let (source, target) = (device.image_from(source, &data).unwrap(), device.image(target).unwrap());
            device.fill(Place::Image(&target, [0; 3]), target.description().extent(), &[1, 2, 3, 4]).unwrap();
            let last_pixels = |size: [u32; 3]| [7, size[1] - 1, size[2] - 1];
            let (source_end, target_end) =
                (Place::Image(&source, last_pixels(from.1)), Place::Image(&target, last_pixels(to.1)));
            device.copy(source_end, target_end, [8, 1, 1]).unwrap();
            let result = device.read_image_to_vec(&target).unwrap();
            let expected =
                [[1, 2, 3, 4].repeat(result.len() / 4 - 2), data[data.len() - 8..].to_vec()].concat();
            assert_eq!(result, expected, "{from:?} to {to:?}");
        }
    });
}

#[test]
fn an_image_takes_pixels_from_an_odd_offset() {
    on_both_memories(|device| {
        let format = ImageFormat { order: ChannelOrder::Rg, data_type: ChannelType::Float };
        let image =
            device.image(ImageDescription { kind: ImageKind::Plane, format, size: [2, 2, 1] }).unwrap();
        let (buffer, extent) = (device.buffer_from(&pattern(40)).unwrap(), image.description().extent());
        let rows = Layout { offset: 3, ..Layout::packed(extent) };
        device.copy(Place::Buffer(&buffer, rows), Place::Image(&image, [0; 3]), extent).unwrap();
        assert_eq!(device.read_image_to_vec(&image).unwrap(), pattern(35)[3..]);
    });
}

#[test]
fn threads_share_a_device_and_may_drop_what_is_in_flight() {
    on_both_memories(|device| {
        std::thread::scope(|scope| {
            for thread in 0..4u8 {
                scope.spawn(move || {
                    for round in 0..50 {
                        let target = device.buffer(2).unwrap();
                        device
                            .copy(
                                at(&device.buffer_from(&[thread, round]).unwrap(), 0),
                                at(&target, 0),
                                [2, 1, 1],
                            )
                            .unwrap();
                        assert_eq!(device.read_to_vec(&target).unwrap(), [thread, round]);
                    }
                });
            }
        });
    });
}

#[test]
fn timestamps_are_in_order_and_not_before_their_commands() {
    on_both_memories(|device| {
        let before = host_time();
        let stamps: Vec<_> = (0..600).map(|_| device.timestamp().unwrap()).collect();
        device.wait(stamps[599].ticket()).unwrap();
        let times: Vec<_> = stamps.iter().map(|stamp| stamp.nanoseconds().unwrap()).collect();
        assert!(times.is_sorted() && before <= times[0]);
    });
}

#[test]
fn bad_requests_are_errors() {
    on_both_memories(|device| {
        let buffer = device.buffer(16).unwrap();
        assert_eq!(device.write_buffer(&buffer, 9, &[0; 8]), Err(Error::InvalidRegion));
        assert_eq!(device.write_buffer(&buffer, u64::MAX, &[0; 8]), Err(Error::InvalidRegion));
        assert_eq!(device.fill(at(&buffer, 0), [6, 1, 1], &[1, 2, 3]), Err(Error::InvalidRegion));
        assert_eq!(buffer.slice(4, 4).err(), Some(Error::InvalidRegion));
        assert_eq!(device.buffer(u64::MAX).err(), Some(Error::OutOfDeviceMemory));
        assert!(matches!(device.load(&[1, 2, 3]), Err(Error::InvalidModule(_))));
    });
}
