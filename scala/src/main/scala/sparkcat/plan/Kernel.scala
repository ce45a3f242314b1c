package sparkcat.plan

import java.util.function.{DoubleSupplier, Supplier}

import sparkcat.scan.Coder

/**
 * The per-task state that computes one output column. For each row, input `i` goes to `coders(i)`
 * and the answer to `codes(i)`; then the result is asked for.
 */
private[sparkcat] sealed abstract class Kernel(val coders: Array[Coder]) {
  final val codes: Array[Int] = new Array[Int](coders.length)
}

private[sparkcat] abstract class DoubleKernel(inputs: Array[Coder])
    extends Kernel(inputs)
    with DoubleSupplier

/** Its result comes from a [[DenseVectorRow]] or a [[SparseVectorRow]]. */
private[sparkcat] abstract class VectorKernel(inputs: Array[Coder])
    extends Kernel(inputs)
    with Supplier[AnyRef]

/** What a plan holds in place of a kernel. Equal factories must give equal results. */
private[sparkcat] trait KernelFactory extends Serializable {

  /** How the call reads in a plan. */
  def name: String
  def givesVector: Boolean
  def canFail: Boolean = false

  /** Whether the coder of this input only answers, and in every kernel the same. */
  def isPure(input: Int): Boolean = false
  def newKernel(): Kernel
}
