package sparkcat.folds

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.types.StringType

import sparkcat.plan.{CoderFactory, DoubleKernel, Kernel, KernelCall, KernelFactory}
import sparkcat.scan.Coder

/** A row's fold in lookup. It fails on a row that was not counted as it is now. */
private final case class FoldKernels(draw: Draw, counted: Broadcast[Array[AnyRef]])
    extends KernelFactory {
  override def name: String = "sparkcat_fold"
  override def givesVector: Boolean = false
  override def canFail: Boolean = true

  // A number is hashed faster than it could be looked up.
  override def pureCoder(input: Int): Option[CoderFactory] =
    Option.when(draw.fields(input).dataType == StringType)(ValueHashes)

  override def newKernel(): Kernel = new DoubleKernel(draw.fields.indices.map(draw.coder).toArray) {
    private val prints = PrintSample.fromArrays(counted.value)

    override def getAsDouble: Double = {
      val hash = draw.hash(codes)
      if (prints.lacks(draw.fingerprint(hash, codes)))
        throw new IllegalStateException(
          "The training rows came back different from when they were counted, so a row could get " +
            "its own label. Save or checkpoint the frame, then fit again.")
      draw.fold(hash, codes).toDouble
    }
  }
}

private case object ValueHashes extends CoderFactory {
  override def newCoder(strict: Boolean): Coder = new ValueHash
}

private object FoldKernels {
  def areCalledBy(expression: Expression): Boolean = expression match {
    case call: KernelCall => call.factory.isInstanceOf[FoldKernels]
    case _ => false
  }
}
