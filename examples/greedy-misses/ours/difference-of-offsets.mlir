module {
  func.func @main(%arg0: i64, %arg1: i64, %arg2: i64) -> i64 {
    return %arg2 : i64
  }
}
