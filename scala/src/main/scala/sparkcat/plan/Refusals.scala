package sparkcat.plan

import java.util.function.IntConsumer

import scala.collection.mutable

import sparkcat.scan.{Coder, TaskLocal}

/**
 * Puts off the error of a refused value until a call needs its code. Each column of codes has a mark
 * of its own for such a value, by which the call finds the error again.
 */
private object Refusals extends IntConsumer {
  final val MarksBelow = Coder.Refused + (1 << 24)

  private val ofTask = new TaskLocal[mutable.Buffer[Runnable]]

  /** `raise` fails with the error of the last value that was given the mark. */
  def newMark(raise: Runnable): Int = {
    if (ofTask.get == null) {
      ofTask.set(mutable.Buffer.empty)
      ofTask.clearAtTaskEnd()
    }
    ofTask.get += raise
    Coder.Refused + ofTask.get.size - 1
  }

  override def accept(mark: Int): Unit = {
    ofTask.get.apply(mark - Coder.Refused).run()
    throw new IllegalStateException("A value was refused in its batch, but not alone")
  }
}
