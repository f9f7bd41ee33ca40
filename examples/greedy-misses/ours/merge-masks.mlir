module {
  func.func @main(%arg0: vector<4xi32>, %arg1: vector<4xi32>) -> vector<4xi32> {
    return %arg0 : vector<4xi32>
  }
}
