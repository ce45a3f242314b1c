package sparkcat.shim

import scala.collection.compat
import scala.language.implicitConversions

/**
 * The methods of Scala 2.13 that the source uses. What the scala-collection-compat in Spark 3.5 has
 * comes from there.
 */
private[sparkcat] trait ScalaLine {
  private[sparkcat] implicit def searching[A](
      items: TraversableOnce[A]): compat.TraversableOnceExtensionMethods[A] =
    compat.toTraversableOnceExtensionMethods(items)

  private[sparkcat] implicit def grouping[A](
      items: Seq[A]): compat.TraversableLikeExtensionMethods[A, Seq[A]] =
    new compat.TraversableLikeExtensionMethods(items)

  private[sparkcat] implicit final class Options(companion: Option.type) {
    def when[A](condition: Boolean)(value: => A): Option[A] =
      if (condition) Some(value) else companion.empty
    def unless[A](condition: Boolean)(value: => A): Option[A] = when(!condition)(value)
  }

  private[sparkcat] implicit final class Iterators(companion: Iterator.type) {
    def unfold[A, S](start: S)(step: S => Option[(A, S)]): Iterator[A] = new Iterator[A] {
      private var state = start
      private var ahead: Option[(A, S)] = _

      override def hasNext: Boolean = {
        if (ahead == null) ahead = step(state)
        ahead.nonEmpty
      }

      // It keeps no item that it has given, as one may fill much of the heap.
      override def next(): A = if (!hasNext) companion.empty.next()
      else {
        val (item, following) = ahead.get
        state = following
        ahead = null
        item
      }
    }
  }

  private[sparkcat] implicit final class Zipping[A](first: Seq[A]) {
    def lazyZip[B](second: Seq[B]): Pairs[A, B] = new Pairs(first.toVector.zip(second))
  }
}

private[sparkcat] final class Pairs[A, B](all: Vector[(A, B)]) {
  def map[R](f: (A, B) => R): Vector[R] = all.map(f.tupled)
  def foreach(f: (A, B) => Any): Unit = all.foreach(f.tupled)
  def exists(f: (A, B) => Boolean): Boolean = all.exists(f.tupled)
}
