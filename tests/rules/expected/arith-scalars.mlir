module {
  func.func @narrow_arithmetic(%arg0: i8, %arg1: i8) -> i8 {
    %0 = arith.muli %arg0, %arg1 : i8
    return %0 : i8
  }
  func.func @compares(%arg0: i8, %arg1: i8, %arg2: f32) -> (i1, i1, i1, i1) {
    %true = arith.constant true
    %false = arith.constant false
    %0 = arith.cmpi eq, %arg0, %arg1 : i8
    %1 = arith.cmpi uge, %arg1, %arg0 : i8
    return %0, %1, %true, %false : i1, i1, i1, i1
  }
  func.func @casts_of_casts(%arg0: i32, %arg1: i8) -> (i8, index, i32) {
    %0 = arith.trunci %arg0 : i32 to i8
    %1 = arith.index_cast %arg1 : i8 to index
    %2 = arith.extui %arg1 : i8 to i32
    return %0, %1, %2 : i8, index, i32
  }
  func.func @truncation_saturates() -> (f32, f32) {
    %cst = arith.constant -6.000000e+00 : f32
    %cst_0 = arith.constant 2.800000e+01 : f32
    return %cst, %cst_0 : f32, f32
  }
}
