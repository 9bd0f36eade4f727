; Each case reads 384 bytes at %in and writes up to 128 at %out. See instructions.rs.

%pair = type { i8, i64 }
%nest = type { i16, [2 x %pair], <3 x float> }
%tight = type <{ i8, i32, i24, [3 x i16] }>

@table = internal addrspace(2) constant [4 x %pair] [%pair { i8 1, i64 -2 }, %pair zeroinitializer, %pair { i8 -3, i64 4 }, %pair { i8 5, i64 u0x123456789ABC }]
@text = private unnamed_addr addrspace(2) constant [8 x i8] c"a??/\\\0A\22\00", align 1
@links = internal addrspace(2) constant { ptr addrspace(2), i64, i128, <4 x i1>, half } { ptr addrspace(2) getelementptr inbounds ([4 x %pair], ptr addrspace(2) @table, i64 0, i64 3, i32 1), i64 add (i64 ptrtoint (ptr addrspace(2) @text to i64), i64 2), i128 -36893488147419103233, <4 x i1> <i1 true, i1 false, i1 true, i1 true>, half 1.5 }
@lookup = private unnamed_addr constant [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@other_name = internal alias [4 x %pair], ptr addrspace(2) @table

define internal %nest @swap(%nest %value, i1 %really) noinline {
  %first = extractvalue %nest %value, 1, 0
  %second = extractvalue %nest %value, 1, 1
  %half = insertvalue %nest %value, %pair %second, 1, 0
  %both = insertvalue %nest %half, %pair %first, 1, 1
  %result = select i1 %really, %nest %both, %nest %value
  ret %nest %result
}

; Case: a struct through a call, a select and a phi
define void @case.0(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %start = load %nest, ptr addrspace(1) %in, align 8
  %turns = load i8, ptr addrspace(1) %in
  br label %loop
done:
  %deep = extractvalue %nest %swapped, 1, 1, 1
  %more = insertvalue { i64, i8 } { i64 poison, i8 9 }, i64 %deep, 0
  store { i64, i8 } %more, ptr addrspace(1) %out
  ret void
loop:
  %value = phi %nest [ %start, %entry ], [ %swapped, %loop ]
  %left = phi i8 [ %turns, %entry ], [ %rest, %loop ]
  %bit = trunc i8 %left to i1
  %swapped = call %nest @swap(%nest %value, i1 %bit)
  %rest = lshr i8 %left, 1
  %again = icmp ne i8 %rest, 0
  br i1 %again, label %loop, label %done, !llvm.loop !0
}

; Case: packed structs, and a large array that is only moved
define void @case.1(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %big = load [20 x i32], ptr addrspace(1) %in
  store [20 x i32] %big, ptr addrspace(1) %out
  %word = load i32, ptr addrspace(1) %in
  %odd = trunc i32 %word to i24
  %a = insertvalue %tight <{ i8 1, i32 2, i24 3, [3 x i16] [i16 4, i16 5, i16 6] }>, i24 %odd, 2
  %at = getelementptr i8, ptr addrspace(1) %out, i32 81
  store %tight %a, ptr addrspace(1) %at, align 1
  %field = getelementptr %tight, ptr addrspace(1) %at, i8 1, i32 3, i16 -2
  store i16 7, ptr addrspace(1) %field, align 1
  store [3 x i32] zeroinitializer, ptr addrspace(1) %out
  ret void
}

; Case: constants that hold addresses, wide integers and booleans
define void @case.2(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) %in
  %index = and i32 %word, 3
  %entry = getelementptr %pair, ptr addrspace(2) @other_name, i32 %index, i32 1
  %a = load i64, ptr addrspace(2) %entry
  %link = load ptr addrspace(2), ptr addrspace(2) @links
  %b = load i64, ptr addrspace(2) %link
  %address = load i64, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @links, i64 8)
  %letters = inttoptr i64 %address to ptr addrspace(2)
  %c = load i32, ptr addrspace(2) %letters, align 1
  %d = load i128, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @links, i64 16), align 8
  %e = load i32, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @links, i64 32)
  %f = and i32 %e, u0xFFFF000F
  %slot = getelementptr [4 x i32], ptr @lookup, i32 0, i32 %index
  %g = load i32, ptr %slot
  %1 = insertvalue <{ i64, i64, i32, i128, i32, i32 }> poison, i64 %a, 0
  %2 = insertvalue <{ i64, i64, i32, i128, i32, i32 }> %1, i64 %b, 1
  %3 = insertvalue <{ i64, i64, i32, i128, i32, i32 }> %2, i32 %c, 2
  %4 = insertvalue <{ i64, i64, i32, i128, i32, i32 }> %3, i128 %d, 3
  %5 = insertvalue <{ i64, i64, i32, i128, i32, i32 }> %4, i32 %f, 4
  %6 = insertvalue <{ i64, i64, i32, i128, i32, i32 }> %5, i32 %g, 5
  store <{ i64, i64, i32, i128, i32, i32 }> %6, ptr addrspace(1) %out
  ret void
}

; Case: moves and fills of known and unknown lengths
define void @case.3(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) %in
  %byte = trunc i32 %word to i8
  %count = and i32 %word, 15
  %bytes = shl i32 %count, 2
  %up = getelementptr i32, ptr addrspace(1) %out, i32 3
  %late = getelementptr i8, ptr addrspace(1) %out, i32 77
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 8 %out, ptr addrspace(1) align 8 %in, i64 128, i1 false)
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) align 4 %up, ptr addrspace(1) align 4 %out, i32 %bytes, i1 false)
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %out, ptr addrspace(1) %up, i32 %count, i1 false)
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) align 4 %up, ptr addrspace(1) align 4 %out, i32 24, i1 false)
  call void @llvm.memset.p1.i32(ptr addrspace(1) %late, i8 %byte, i32 %count, i1 false)
  call void @llvm.memset.p1.i32(ptr addrspace(1) align 4 %out, i8 -91, i32 8, i1 true)
  ret void
}

define internal i32 @spoil(ptr byval([2 x i32]) align 4 %own) noinline {
  %old = load i32, ptr %own
  store i32 99, ptr %own
  ret i32 %old
}

; Case: an argument by value is the callee's own copy
define void @case.4(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %variable = alloca i32, i32 2
  call void @llvm.lifetime.start.p0(ptr %variable)
  call void @llvm.memcpy.p0.p1.i32(ptr align 4 %variable, ptr addrspace(1) align 4 %in, i32 8, i1 false)
  %first = call i32 @spoil(ptr byval([2 x i32]) align 4 %variable)
  %second = call i32 @spoil(ptr byval([2 x i32]) align 4 %variable)
  %likely = call i32 @llvm.expect.i32(i32 %second, i32 0)
  %sum = add i32 %first, %likely
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; Case: switches on odd types, with shared targets, inside a loop with two entries
define void @case.5(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %wide = load i128, ptr addrspace(1) %in, align 8
  %word = trunc i128 %wide to i32
  %bit = trunc i32 %word to i1
  switch i1 %bit, label %even [ i1 true, label %odd ]
even:
  %a = phi i32 [ %word, %entry ], [ %d, %odd ], [ %d, %odd ]
  %n = phi i32 [ 0, %entry ], [ %m1, %odd ], [ %m1, %odd ]
  %b = mul i32 %a, 5
  %n1 = add i32 %n, 1
  %stop = icmp ugt i32 %n, 9
  br i1 %stop, label %exit, label %odd
odd:
  %c = phi i32 [ %word, %entry ], [ %b, %even ]
  %m = phi i32 [ 0, %entry ], [ %n1, %even ]
  %d = add i32 %c, %m
  %m1 = add i32 %m, 1
  %three = trunc i32 %d to i3
  switch i3 %three, label %even [ i3 -1, label %exit  i3 2, label %even  i3 -4, label %exit ]
exit:
  %result = phi i32 [ %b, %even ], [ %d, %odd ], [ %d, %odd ]
  store i32 %result, ptr addrspace(1) %out
  switch i128 %wide, label %end [ i128 -1, label %special  i128 0, label %special ]
special:
  store i32 12345, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; Case: atomics of every operation and width
define void @case.6(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 8 %out, ptr addrspace(1) align 8 %in, i64 64, i1 false)
  %source = getelementptr i8, ptr addrspace(1) %in, i32 128
  %x = load i32, ptr addrspace(1) %source
  %x8 = trunc i32 %x to i8
  %x16 = trunc i32 %x to i16
  %x64 = sext i32 %x to i64
  %p1 = getelementptr i8, ptr addrspace(1) %out, i32 5
  %p2 = getelementptr i8, ptr addrspace(1) %out, i32 10
  %p3 = getelementptr i8, ptr addrspace(1) %out, i32 16
  %p4 = getelementptr i8, ptr addrspace(1) %out, i32 24
  %p5 = getelementptr i8, ptr addrspace(1) %out, i32 28
  %p6 = getelementptr i8, ptr addrspace(1) %out, i32 32
  %p7 = getelementptr i8, ptr addrspace(1) %out, i32 64
  %p8 = getelementptr i8, ptr addrspace(1) %out, i32 72
  %tried = cmpxchg weak ptr addrspace(1) %out, i32 %x, i32 7 syncscope("singlethread") acq_rel monotonic
  store { i32, i1 } %tried, ptr addrspace(1) %p7
  %1 = atomicrmw nand ptr addrspace(1) %out, i32 %x monotonic
  %2 = atomicrmw add ptr addrspace(1) %p1, i8 %x8 seq_cst
  %3 = atomicrmw max ptr addrspace(1) %p2, i16 %x16 acquire
  %4 = atomicrmw min ptr addrspace(1) %p3, i64 %x64 release
  %5 = atomicrmw uinc_wrap ptr addrspace(1) %p4, i32 %x monotonic
  %6 = atomicrmw volatile udec_wrap ptr addrspace(1) %p5, i32 %x monotonic
  %7 = atomicrmw usub_sat ptr addrspace(1) %p6, i32 %x monotonic
  %8 = atomicrmw umax ptr addrspace(1) %p6, i32 %1 monotonic
  fence acq_rel
  %9 = cmpxchg ptr addrspace(1) %p1, i8 %2, i8 3 seq_cst seq_cst
  %10 = load atomic i16, ptr addrspace(1) %p2 acquire, align 2
  store atomic float 1.5, ptr addrspace(1) %p8 release, align 4
  %11 = atomicrmw fadd ptr addrspace(1) %p8, float 0x3FD0000000000000 monotonic
  store atomic i16 %10, ptr addrspace(1) %p4 monotonic, align 2
  ret void
}

; Case: vectors of pointers, and masked accesses
define void @case.7(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %words = load <4 x i32>, ptr addrspace(1) %in
  %indices = and <4 x i32> %words, splat (i32 31)
  %mask = icmp sgt <4 x i32> %words, <i32 0, i32 -1, i32 5, i32 -5>
  %pointers = getelementptr i32, ptr addrspace(1) %in, <4 x i32> %indices
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> align 4 %pointers, <4 x i1> %mask, <4 x i32> splat (i32 -7))
  store <4 x i32> %gathered, ptr addrspace(1) %out
  %next = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 1
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %words, ptr addrspace(1) align 4 %next, <4 x i1> %mask)
  %bits = bitcast <4 x i1> %mask to i4
  %bytes = bitcast <4 x i32> %words to <16 x i8>
  %six = shufflevector <16 x i8> %bytes, <16 x i8> poison, <6 x i32> <i32 9, i32 1, i32 15, i32 0, i32 4, i32 4>
  %three = bitcast <6 x i8> %six to <3 x i16>
  %last = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 2
  %packed = insertvalue { <3 x i16>, i4 } undef, <3 x i16> %three, 0
  %filled = insertvalue { <3 x i16>, i4 } %packed, i4 %bits, 1
  store { <3 x i16>, i4 } %filled, ptr addrspace(1) %last
  %base = extractelement <4 x i32> %indices, i32 0
  %active = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %base, i32 5)
  %picked = call i32 @llvm.experimental.vector.extract.last.active.v4i32(<4 x i32> %words, <4 x i1> %active, i32 -9)
  %after = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 3
  store i32 %picked, ptr addrspace(1) %after
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
