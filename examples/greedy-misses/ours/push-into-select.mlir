module {
  func.func @main(%arg0: i1) -> i1 {
    return %arg0 : i1
  }
}
