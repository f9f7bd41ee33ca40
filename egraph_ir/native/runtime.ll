; What compiled code calls. Each model links its own copy, and makes one call at a time.
;
; Freed blocks stay in a pool, by the power of two that holds them, so a second call faults in no page.
; A block starts with the next block of its list and its size class. Its data is 16 bytes on.

@exit = internal global [64 x i64] zeroinitializer, align 64  ; larger than any jmp_buf
@live = internal global ptr null
@spare = internal global [64 x ptr] zeroinitializer
@asked = internal global i64 0  ; bytes, in the latest call

declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn

; Gives 0, or the number of the fault that ended the call.
define i32 @egraph_ir.run(ptr %entry, ptr %frame) {
  call void @sweep()
  store i64 0, ptr @asked
  %fault = call i32 @_setjmp(ptr @exit) returns_twice
  %first = icmp eq i32 %fault, 0
  br i1 %first, label %call, label %done
call:
  call void %entry(ptr %frame)
  br label %done
done:
  ret i32 %fault
}

define void @egraph_ir.fail(i32 %fault) noreturn {
  call void @_longjmp(ptr @exit, i32 %fault)
  unreachable
}

define ptr @egraph_ir.allocate(i64 %size) {
start:
  %absurd = icmp ugt i64 %size, u0x1000000000000
  br i1 %absurd, label %full, label %look
look:
  %earlier = load i64, ptr @asked
  %asked = add i64 %earlier, %size
  store i64 %asked, ptr @asked
  %least = or i64 %size, 63
  %zeros = call i64 @llvm.ctlz.i64(i64 %least, i1 true)
  %class = sub i64 64, %zeros
  %list = getelementptr ptr, ptr @spare, i64 %class
  %old = load ptr, ptr %list
  %none = icmp eq ptr %old, null
  br i1 %none, label %grow, label %reuse
reuse:
  %rest = load ptr, ptr %old
  store ptr %rest, ptr %list
  br label %lend
grow:
  %room = shl i64 1, %class
  %bytes = add i64 %room, 16
  %new = call ptr @malloc(i64 %bytes)
  %refused = icmp eq ptr %new, null
  br i1 %refused, label %full, label %lend
lend:
  %block = phi ptr [%old, %reuse], [%new, %grow]
  %others = load ptr, ptr @live
  store ptr %others, ptr %block
  %label = getelementptr i8, ptr %block, i64 8
  store i64 %class, ptr %label
  store ptr %block, ptr @live
  %data = getelementptr i8, ptr %block, i64 16
  ret ptr %data
full:
  call void @egraph_ir.fail(i32 1)
  unreachable
}

define i64 @egraph_ir.allocated() {
  %bytes = load i64, ptr @asked
  ret i64 %bytes
}

; The live block with this data, which leaves the pool, or null if there is none.
define ptr @egraph_ir.take(ptr %data) {
start:
  %wanted = getelementptr i8, ptr %data, i64 -16
  br label %next
next:
  %link = phi ptr [@live, %start], [%block, %compare]
  %block = load ptr, ptr %link
  %end = icmp eq ptr %block, null
  br i1 %end, label %done, label %compare
compare:
  %found = icmp eq ptr %block, %wanted
  br i1 %found, label %unlink, label %next
unlink:
  %rest = load ptr, ptr %block
  store ptr %rest, ptr %link
  br label %done
done:
  ret ptr %block
}

define void @egraph_ir.keep(ptr %block) {
  %label = getelementptr i8, ptr %block, i64 8
  %class = load i64, ptr %label
  %list = getelementptr ptr, ptr @spare, i64 %class
  %others = load ptr, ptr %list
  store ptr %others, ptr %block
  store ptr %block, ptr %list
  ret void
}

define void @egraph_ir.release(ptr %data) {
  %block = call ptr @egraph_ir.take(ptr %data)
  %foreign = icmp eq ptr %block, null
  br i1 %foreign, label %wrong, label %keep
keep:
  call void @egraph_ir.keep(ptr %block)
  ret void
wrong:
  call void @egraph_ir.fail(i32 2)
  unreachable
}

; What the last call left live becomes spare.
define internal void @sweep() {
  br label %next
next:
  %block = load ptr, ptr @live
  %end = icmp eq ptr %block, null
  br i1 %end, label %done, label %keep
keep:
  %rest = load ptr, ptr %block
  store ptr %rest, ptr @live
  call void @egraph_ir.keep(ptr %block)
  br label %next
done:
  ret void
}

; Gives every block back to the C library.
define void @egraph_ir.drain() {
start:
  call void @sweep()
  br label %next
next:
  %class = phi i64 [0, %start], [%class, %drop], [%following, %step]
  %list = getelementptr ptr, ptr @spare, i64 %class
  %block = load ptr, ptr %list
  %empty = icmp eq ptr %block, null
  br i1 %empty, label %step, label %drop
drop:
  %rest = load ptr, ptr %block
  store ptr %rest, ptr %list
  call void @free(ptr %block)
  br label %next
step:
  %following = add i64 %class, 1
  %end = icmp eq i64 %following, 64
  br i1 %end, label %done, label %next
done:
  ret void
}

; LLVM calls these two to round to bf16, and libgcc has them only from version 13.
define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %sum = add i32 %bits, %half
  %nearest = lshr i32 %sum, 16
  %quiet = or i32 %high, 64
  %nan = fcmp uno float %x, %x
  %wide = select i1 %nan, i32 %quiet, i32 %nearest
  %narrow = trunc i32 %wide to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}

; The step to f32 rounds to odd, so that it makes no tie.
define bfloat @__truncdfbf2(double %x) {
  %near = fptrunc double %x to float
  %back = fpext float %near to double
  %size = call double @llvm.fabs.f64(double %x)
  %rounded = call double @llvm.fabs.f64(double %back)
  %grew = fcmp ogt double %rounded, %size
  %inexact = fcmp one double %rounded, %size
  %down = zext i1 %grew to i32
  %sticky = zext i1 %inexact to i32
  %bits = bitcast float %near to i32
  %cut = sub i32 %bits, %down
  %odd = or i32 %cut, %sticky
  %single = bitcast i32 %odd to float
  %result = call bfloat @__truncsfbf2(float %single)
  ret bfloat %result
}
