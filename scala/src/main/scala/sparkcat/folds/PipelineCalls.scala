package sparkcat.folds

import scala.jdk.CollectionConverters._

import org.apache.spark.ml.{Pipeline, PipelineModel}

/** What this thread's stack says of the Pipelines on it. */
private[sparkcat] object PipelineCalls {
  private type Frame = StackWalker.StackFrame

  // From JDK 22 a frame has a descriptor only if it retains its class.
  private val walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)

  /** The running calls of Pipeline.fit. The return type tells the method from its bridge. */
  def depth: Int = calls("fit").count(frame =>
    isPipeline(frame) && frame.getMethodType.returnType == classOf[PipelineModel])

  def isNearestFit: Boolean = calls("fit").headOption.exists(isPipeline)

  def isCheckingSchema: Boolean = calls("transformSchema").exists(isPipeline)

  /** Whether a fitted pipeline is being applied, and not to train a later stage. */
  def isScoring: Boolean = depth == 0 &&
    walker.walk(_.iterator.asScala.exists(_.getDeclaringClass == classOf[PipelineModel]))

  private def calls(method: String): Seq[Frame] =
    walker.walk(_.iterator.asScala.filter(_.getMethodName == method).toList)

  private def isPipeline(frame: Frame): Boolean = frame.getDeclaringClass == classOf[Pipeline]
}
