func.func @narrow_arithmetic(%x: i8, %y: i8) -> i8 {
  %a = arith.extsi %x : i8 to i32
  %b = arith.extui %y : i8 to i32
  %product = arith.muli %a, %b : i32
  %r = arith.trunci %product : i32 to i8
  return %r : i8
}

func.func @compares(%x: i8, %y: i8, %f: f32) -> (i1, i1, i1, i1) {
  %at_most = arith.cmpi sle, %x, %y : i8
  %at_least = arith.cmpi sge, %x, %y : i8
  %less = arith.cmpi ult, %x, %y : i8
  %both = arith.andi %at_most, %at_least : i1
  %either = arith.ori %less, %both : i1
  %same = arith.cmpi sge, %x, %x : i8
  %same_float = arith.cmpf one, %f, %f : f32
  return %both, %either, %same, %same_float : i1, i1, i1, i1
}

func.func @casts_of_casts(%x: i32, %y: i8) -> (i8, index, i32) {
  %wide = arith.extsi %x : i32 to i64
  %narrow = arith.trunci %wide : i64 to i8
  %word = arith.extsi %y : i8 to i32
  %index = arith.index_cast %word : i32 to index
  %long = arith.extui %y : i8 to i64
  %cut = arith.trunci %long : i64 to i32
  return %narrow, %index, %cut : i8, index, i32
}

func.func @truncation_saturates() -> (f32, f32) {
  %low = arith.constant 0xFF800000 : f32
  %high = arith.constant 100.0 : f32
  %0 = arith.truncf %low : f32 to f4E2M1FN
  %1 = arith.truncf %high : f32 to f6E3M2FN
  %2 = arith.extf %0 : f4E2M1FN to f32
  %3 = arith.extf %1 : f6E3M2FN to f32
  return %2, %3 : f32, f32
}
