package sparkcat.folds

import java.util.concurrent.TimeUnit.MILLISECONDS
import java.util.concurrent.{CompletableFuture, ConcurrentLinkedQueue}

import org.apache.spark.ml.Pipeline

/** Runs clean-ups once a thread's outermost `Pipeline.fit` has returned or failed. */
private[sparkcat] object PipelineEnd {
  private val soon = CompletableFuture.delayedExecutor(200, MILLISECONDS)
  private val pending = new ThreadLocal[ConcurrentLinkedQueue[Runnable]]

  /** Spark announces no failed fit, so the thread's stack is polled. */
  def await(cleanUp: Runnable): Unit = {
    if (pending.get == null) pending.set(new ConcurrentLinkedQueue)
    val (thread, queue) = (Thread.currentThread, pending.get)
    def poll(): Unit = soon.execute { () =>
      if (queue.contains(cleanUp)) {
        if (isFitting(thread)) poll() else if (queue.remove(cleanUp)) cleanUp.run()
      }
    }
    queue.add(cleanUp)
    poll()
  }

  /** A fit starts with a check of schemas. Polling would miss an end that a start follows at once. */
  def noteSchemaCheck(): Unit =
    for (queue <- Option(pending.get) if !queue.isEmpty)
      if (PipelineCalls.isCheckingSchema && PipelineCalls.isNearestFit && PipelineCalls.depth == 1)
        Iterator.continually(queue.poll()).takeWhile(_ != null).foreach(_.run())

  /** The JVM may cut a deep stack short of the call. */
  private def isFitting(thread: Thread): Boolean = {
    val stack = thread.getStackTrace
    stack.length >= 1000 ||
    stack.exists(frame =>
      frame.getClassName == classOf[Pipeline].getName && frame.getMethodName == "fit")
  }
}
