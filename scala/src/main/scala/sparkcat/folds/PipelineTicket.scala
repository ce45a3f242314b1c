package sparkcat.folds

import scala.jdk.CollectionConverters._

import org.apache.spark.ml.{Pipeline, PipelineModel}

/**
 * Tells a model when the `Pipeline.fit` that fitted it asks for values to train later stages on.
 * Spark has no hook for that, so this reads the stack. It is made in fit, and no copy inherits it.
 */
private[sparkcat] final class PipelineTicket {
  import PipelineTicket._

  // Each of the nested Pipeline.fit calls may ask once, the innermost first.
  private var unserved = pipelineDepth(fitFrames)

  /** Whether this transform is such a request. A tuner's fit in between means it is validation. */
  def redeem(): Boolean = synchronized {
    val frames = if (unserved > 0) fitFrames else Nil
    val depth = pipelineDepth(frames)
    val granted = frames.headOption.exists(isPipeline) && depth <= unserved
    if (granted) unserved = depth - 1
    granted
  }

  /** A Pipeline checks the schema of its given stages only: so the model is being reused. */
  def noteSchemaCheck(): Unit = synchronized {
    if (
      unserved > 0 && stack.exists(frame =>
        isPipeline(frame) && frame.getMethodName == "transformSchema")
    )
      unserved = 0
  }
}

private object PipelineTicket {
  private type Frame = StackWalker.StackFrame

  // From JDK 22 a frame has a descriptor only if it retains its class.
  private val walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)

  private def stack: Seq[Frame] = walker.walk(_.toList).asScala.toSeq

  private def fitFrames: Seq[Frame] = stack.filter(_.getMethodName == "fit")

  private def isPipeline(frame: Frame): Boolean = frame.getDeclaringClass == classOf[Pipeline]

  /** The return type tells the method from its bridge. */
  private def pipelineDepth(frames: Seq[Frame]): Int =
    frames.count(frame =>
      isPipeline(frame) && frame.getMethodType.returnType == classOf[PipelineModel])
}
