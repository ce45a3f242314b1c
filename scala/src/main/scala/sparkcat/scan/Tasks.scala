package sparkcat.scan

import org.apache.spark.{TaskContext, TaskKilledException}

private[sparkcat] object Tasks {

  /** Spark does not interrupt a cancelled task, and some sources look only between long runs. */
  def stopIfCancelled(): Unit =
    if (TaskContext.get().isInterrupted()) throw new TaskKilledException("the job was cancelled")
}

/** Passes an object between two operators of one task, past those of Spark's between them. */
private[sparkcat] final class TaskLocal[A <: AnyRef] extends ThreadLocal[A] {
  def clearAtTaskEnd(): Unit = TaskContext.get().addTaskCompletionListener[Unit](_ => remove())
}
