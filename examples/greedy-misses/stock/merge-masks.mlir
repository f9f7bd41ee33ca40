module {
  func.func @main(%arg0: vector<4xi32>, %arg1: vector<4xi32>) -> vector<4xi32> {
    %cst = arith.constant dense<-1> : vector<4xi32>
    %0 = arith.xori %arg1, %cst : vector<4xi32>
    %1 = arith.andi %arg0, %arg1 : vector<4xi32>
    %2 = arith.andi %arg0, %0 : vector<4xi32>
    %3 = arith.ori %1, %2 : vector<4xi32>
    return %3 : vector<4xi32>
  }
}

