package sparkcat.lookup

import sparkcat.plan.{DenseVectorRow, DoubleKernel, Kernel, KernelFactory, VectorKernel}
import sparkcat.scan.NumberSink

/** (x - center) / spread for each input, or 0 where the spread is. NaN stays; null becomes NaN. */
private[sparkcat] final case class ScaleKernels(scales: Seq[(Double, Double)], givesVector: Boolean)
    extends KernelFactory {

  override def name: String = "sparkcat_scale"

  override def newKernel(): Kernel = {
    val vector = new DenseVectorRow(scales.size)
    val coders = scales.zipWithIndex.map { case ((center, spread), i) =>
      new Scaler(center, spread, if (givesVector) vector else null, i)
    }
    val first = coders.head
    if (givesVector) new VectorKernel(coders.toArray) { override def get(): AnyRef = vector.result }
    else new DoubleKernel(coders.toArray) { override def getAsDouble: Double = first.scaled }
  }
}

private final class Scaler(center: Double, spread: Double, vector: DenseVectorRow, position: Int)
    extends NumberSink {
  var scaled = 0.0

  override protected def put(value: Double): Unit = {
    scaled = if (spread != 0 || value.isNaN) (value - center) / spread else 0.0
    if (vector != null) vector(position) = scaled
  }
}
