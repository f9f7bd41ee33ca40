// (x & mask) | (x & ~mask). Factoring leaves mask | ~mask, which is all ones.
func.func @main(%x: vector<4xi32>, %mask: vector<4xi32>) -> vector<4xi32> {
  %ones = arith.constant dense<-1> : vector<4xi32>
  %rest = arith.xori %mask, %ones : vector<4xi32>
  %0 = arith.andi %x, %mask : vector<4xi32>
  %1 = arith.andi %x, %rest : vector<4xi32>
  %2 = arith.ori %0, %1 : vector<4xi32>
  return %2 : vector<4xi32>
}
