package sparkcat.util

import java.util.stream.Collectors

import scala.jdk.CollectionConverters._
import scala.util.Try

private[sparkcat] object Parallel {

  /** Uses the driver's cores, and waits for all items even if one fails. */
  def map[A, B](items: Seq[A])(f: A => B): Seq[B] =
    items.toVector.asJava.parallelStream
      .map[Try[B]](item => Try(f(item)))
      .collect(Collectors.toList[Try[B]])
      .asScala
      .toVector
      .map(_.get)
}
