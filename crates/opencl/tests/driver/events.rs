use crate::session::*;
use std::sync::mpsc::{Sender, channel};

const APPEND: &str = "kernel void k(global int *number, int digit) { *number = *number * 10 + digit; }";

fn append(session: &Session, kernel: Raw, digit: i32, waits: &[Raw]) -> Raw {
    assert_eq!(set(kernel, 1, digit), CL_SUCCESS);
    session.launch(kernel, 1, waits)
}

fn gate(session: &Session) -> Raw {
    create!(clCreateUserEvent(session.context)).unwrap()
}

#[test]
fn a_user_event_holds_back_a_queue_and_those_that_wait_for_it() {
    let session = Session::new(0);
    ok!(clRetainContext(session.context));
    let other = Session {
        queue: create!(clCreateCommandQueue(session.context, session.device, 0)).unwrap(),
        ..session
    };
    let (number, gate) = (session.buffer(&[0]), gate(&session));
    let kernel = session.kernel(APPEND, "", &[number]);
    append(&session, kernel, 1, &[gate]);
    let second = append(&session, kernel, 2, &[]);
    assert_eq!((other.read(number), status(second)), (vec![0], CL_QUEUED));
    append(&other, kernel, 3, &[second]);
    ok!(clReleaseKernel(kernel));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(cl!(clSetUserEventStatus(gate, CL_COMPLETE)), CL_INVALID_OPERATION);
    assert_eq!((other.read(number), status(second)), (vec![123], CL_COMPLETE));
}

#[test]
fn out_of_order_commands_overtake_each_other_but_not_a_barrier() {
    let session = Session::new(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let (number, gate) = (session.buffer(&[0]), gate(&session));
    let kernel = session.kernel(APPEND, "", &[number]);
    append(&session, kernel, 1, &[gate]);
    ok!(clWaitForEvents(1, &append(&session, kernel, 2, &[])));
    ok!(clEnqueueBarrier(session.queue));
    assert_eq!(status(append(&session, kernel, 3, &[])), CL_QUEUED);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clFinish(session.queue));
    assert_eq!(session.read(number), [213]);
}

#[test]
fn a_failed_event_fails_the_commands_that_wait_for_it() {
    let session = Session::new(0);
    let (number, gate) = (session.buffer(&[0]), gate(&session));
    let kernel = session.kernel(APPEND, "", &[number]);
    let first = append(&session, kernel, 1, &[gate]);
    let second = append(&session, kernel, 2, &[first]);
    ok!(clSetUserEventStatus(gate, -7));
    let late = append(&session, kernel, 3, &[gate]);
    for event in [first, second, late] {
        assert_eq!(cl!(clWaitForEvents(1, &event)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        assert!(status(event) < 0);
    }
    assert_eq!(session.read(number), [0]);
}

#[test]
fn callbacks_come_in_order_without_any_wait() {
    unsafe extern "C" fn report(_: Raw, status: cl_int, sender: Raw) {
        unsafe { Box::<Sender<cl_int>>::from_raw(sender.cast()) }.send(status).unwrap();
    }
    let session = Session::new(0);
    let (gate, (sender, receiver)) = (gate(&session), channel::<cl_int>());
    let event = append(&session, session.kernel(APPEND, "", &[session.buffer(&[0])]), 1, &[gate]);
    for status in [CL_COMPLETE, CL_SUBMITTED, CL_RUNNING] {
        ok!(clSetEventCallback(event, status, Some(report), Box::into_raw(Box::new(sender.clone())).cast()));
    }
    ok!(clReleaseEvent(event));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert!(receiver.iter().take(3).eq([CL_SUBMITTED, CL_RUNNING, CL_COMPLETE]));
}

#[test]
fn a_read_that_does_not_block_feeds_a_later_write() {
    let session = Session::new(0);
    let (number, copy, mut host) = (session.buffer(&[4]), session.buffer(&[0]), 0i32);
    let kernel = session.kernel(APPEND, "", &[number]);
    append(&session, kernel, 5, &[]);
    ok!(clEnqueueReadBuffer(
        session.queue,
        number,
        CL_FALSE,
        0,
        4,
        (&raw mut host).cast(),
        0,
        null(),
        null_mut()
    ));
    append(&session, kernel, 6, &[]);
    ok!(clEnqueueWriteBuffer(
        session.queue,
        copy,
        CL_FALSE,
        0,
        4,
        (&raw const host).cast(),
        0,
        null(),
        null_mut()
    ));
    assert_eq!((session.read(copy), session.read(number)), (vec![45], vec![456]));
}

#[test]
fn profiling_times_follow_the_order_of_commands() {
    let session = Session::new(CL_QUEUE_PROFILING_ENABLE);
    let (number, mut write) = (session.buffer(&[0]), null_mut());
    let kernel = session.kernel(APPEND, "", &[number]);
    let first = append(&session, kernel, 1, &[]);
    ok!(clEnqueueWriteBuffer(
        session.queue,
        number,
        CL_FALSE,
        0,
        4,
        [0u8; 4].as_ptr().cast(),
        0,
        null(),
        &mut write
    ));
    let last = append(&session, kernel, 2, &[]);
    ok!(clFinish(session.queue));
    let times = [first, write, last].map(|event| {
        [
            CL_PROFILING_COMMAND_QUEUED,
            CL_PROFILING_COMMAND_SUBMIT,
            CL_PROFILING_COMMAND_START,
            CL_PROFILING_COMMAND_END,
        ]
        .map(|name| query!(u64: clGetEventProfilingInfo(event, name))[0])
    });
    assert!(times.iter().all(|times| times.is_sorted()), "{times:?}");
    assert!(times.iter().flat_map(|times| &times[2..]).is_sorted(), "{times:?}");
    let unprofiled =
        cl!(clGetEventProfilingInfo(gate(&session), CL_PROFILING_COMMAND_END, 0, null_mut(), null_mut()));
    assert_eq!(unprofiled, CL_PROFILING_INFO_NOT_AVAILABLE);
}

#[test]
fn threads_share_a_queue() {
    let session = &Session::new(0);
    let total = session.buffer(&[0]).expose_provenance();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(move || {
                let kernel =
                    session.kernel("kernel void k(global int *total) { *total += 1; }", "", &[total as Raw]);
                for round in 0..50 {
                    let event = session.launch(kernel, 1, &[]);
                    if round % 7 == 0 {
                        ok!(clWaitForEvents(1, &event));
                    }
                    ok!(clReleaseEvent(event));
                }
            });
        }
    });
    assert_eq!(session.read(total as Raw), [200]);
}
