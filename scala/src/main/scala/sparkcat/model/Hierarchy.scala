package sparkcat.model

import scala.collection.mutable

import com.fasterxml.jackson.databind.JsonNode

import sparkcat.keys.{KeyIndex, KeyType, ListedKeys}
import sparkcat.util.{Json, Text}

/** One input's entry in the `hierarchy` Param: ancestor columns, a tree of values, or nothing. */
private[sparkcat] final case class Hierarchy(ancestors: Seq[String], treeJson: Option[JsonNode]) {
  def tree(column: String, keyType: KeyType, timeZone: String): Option[Tree] =
    treeJson.map(Tree(_, column, keyType, timeZone))
}

private[sparkcat] object Hierarchy {
  def apply(entry: Option[JsonNode], column: String): Hierarchy = entry match {
    case None => Hierarchy(Nil, None)
    case Some(tree) if tree.isObject && !tree.isEmpty => Hierarchy(Nil, Some(tree))
    case Some(list) if list.isArray && !list.isEmpty && Json.items(list).forall(_.isTextual) =>
      val names = Json.items(list).map(_.asText)
      for (name <- (names :+ column).diff((names :+ column).distinct).headOption)
        throw new IllegalArgumentException(
          s"hierarchy has '$name' twice on the path to '$column'. List only its ancestors, each once.")
      Hierarchy(names, None)
    case Some(other) =>
      throw new IllegalArgumentException(
        s"hierarchy has ${Text.brief(other)} for column '$column'. " + "Give a list of ancestor columns, top first, " +
          "or a tree that maps each group to its values.")
  }
}

/**
 * A tree of values. Inner nodes are numbered level by level from the top, and -1 is the root.
 *
 * @param levels the parent of each inner node, by level
 * @param leafParents the parent of each key of `leaves`
 */
private[sparkcat] final class Tree(
    val levels: Seq[Array[Int]],
    val leaves: KeyIndex,
    val leafParents: Array[Int])

private[sparkcat] object Tree {
  def apply(root: JsonNode, column: String, keyType: KeyType, timeZone: String): Tree = {
    if (keyType.isComposite)
      throw new IllegalArgumentException(
        s"hierarchy has a tree of values for '$column', which has several parts. Use ancestor columns.")
    val leaves = new ListedKeys("hierarchy", column, keyType, timeZone)
    val leafParents = mutable.ArrayBuffer.empty[Int]
    val names = mutable.ArrayBuffer.empty[String]

    /** Registers the leaves of a node, and gives its inner children. */
    def visit(content: JsonNode, node: Int): Seq[(String, JsonNode, Int)] =
      if (content.isObject) Json.members(content).map { case (name, child) => (name, child, node) }
      else if (content.isArray) Json.items(content).flatMap(visit(_, node))
      else {
        val leaf = leaves.add(content)
        if (leaf == leafParents.size) leafParents += node
        if (leafParents(leaf) != node)
          throw new IllegalArgumentException(
            s"hierarchy gives ${Text.brief(content)} of column '$column' two parents, " + s"'${names(leafParents(leaf))}' " +
              s"and '${names(node)}'. Keep one, or use ancestor columns.")
        Nil
      }

    val levels = Iterator
      .unfold(visit(root, -1)) { level =>
        Option.when(level.nonEmpty) {
          val first = names.size
          names ++= level.map(_._1)
          val below = level.zipWithIndex.flatMap { case ((_, content, _), i) =>
            visit(content, first + i)
          }
          (level.map(_._3).toArray, below)
        }
      }
      .toVector
    new Tree(levels, leaves.index, leafParents.toArray)
  }
}
