package sparkcat.tabular

import org.apache.spark.ml.linalg.Vector
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.types.NumericType

import sparkcat.aggregation.{Budget, ColumnSummary, Measures}
import sparkcat.folds.Folding
import sparkcat.keys.Input
import sparkcat.model.FittedInput
import sparkcat.scan.{Field, Scan}
import sparkcat.statistics.{ClassWeights, Summary, Table}
import sparkcat.util.Parallel

/** What a TableEncoder is asked for. */
private[sparkcat] final case class TableRequest(
    measures: Measures,
    folding: Folding,
    cleanText: Boolean,
    maxCombinations: Int,
    budget: Budget)

/** Decides from a survey what becomes of each source, and which combinations to count. */
private[sparkcat] final class TablePlanner(
    sources: IndexedSeq[Source],
    inputs: Seq[Input],
    request: TableRequest,
    scan: Seq[Field] => Scan) {
  import TablePlanner._
  import request.{folding, measures}

  private val survey = Survey(
    SurveyJob(inputs.map(_.cleaned(request.cleanText)), measures, folding.foldCol, folding.seed),
    scan)
  private val sample = survey.sample
  private val groups = Parallel.map(sources.indices)(sample.keys)
  private val roles = sources.indices.map(roleOf)
  private val categories = sources.indices.filter(roles(_).isCategory)
  private val numbers = sources.indices.filter(roles(_).isNumber)

  /** The summary of each number. */
  val summaries: Seq[FittedInput] = numbers.map { i =>
    val table = Table.single(ColumnSummary.statistic(inputs(i)), survey.profiles(i).summary)
    ColumnSummary.fitted(sources(i).name, table).copy(name = s"number ${sources(i).name}")
  }

  def layout(vectors: Seq[(String, Int)]): Layout = {
    val combinations = search()
    val wanted = categories.map(Seq(_)) ++ combinations.map(_.columns)
    val allowed = Allowance(
      Parallel.map(wanted)(demand),
      combinations.size,
      request.budget.maxBytes - BytesPerInput * (wanted.size + numbers.size))
    val flagged = numbers.map(i => (i, survey.profiles(i).hasMissing))
    val layout = Layout(sources, wanted.lazyZip(allowed).map(Category(_, _)), flagged, vectors, Nil)
    val ofSources =
      sources.lazyZip(roles).map((source, role) => Note(source.name, role.name, role.reason))
    val ofCombinations = combinations.zipWithIndex.map { case (Combination(columns, reason), i) =>
      val name = layout.nameOf(Category(columns))
      if (categories.size + i < allowed.size) Note(name, "combination", reason)
      else Note(name, "left out", "maxModelBytes has no room for it")
    }
    layout.copy(notes = ofSources ++ vectors.map(vector =>
      Note(vector._1, "vector", "it passes through")) ++ ofCombinations)
  }

  private def roleOf(i: Int): Role = {
    val (profile, isNumeric) = (survey.profiles(i), inputs(i).dataType.isInstanceOf[NumericType])
    lazy val known = (sample.size - sample.nulls(i)).toDouble
    lazy val repeats = known - (groups(i).count - math.signum(sample.nulls(i)))
    // Hashes have 31 bits, so in a large sample a few are equal by chance.
    def neverRepeats =
      known >= FewestIds && repeats <= 5 * known * known / (1L << 32) + (if (known > 2000) 3 else 0)
    // A few hundred incomes, or populations, have no ties either.
    def isMeasurement =
      isNumeric && known < 5000 && known * known < 6 * Summary.range(profile.summary) &&
        Summary.range(profile.summary) < (1L << 40)
    if (profile.isConstant) Role("left out", "it is constant")
    else if (isNumeric && !profile.isWhole) Role("number", "it has fractions")
    else if (neverRepeats && isMeasurement)
      Role("number", "its few whole numbers lie too far apart to repeat")
    else if (neverRepeats && sources(i).unit.isEmpty)
      Role("left out", "it never repeats, like an id")
    else if (!isNumeric) Role("category", s"it is ${inputs(i).dataType.simpleString}")
    else
      Role(
        "category and number",
        sources(i).unit.fold("it has whole numbers")(unit =>
          s"it is the $unit of '${sources(i).column}'"))
  }

  private def search(): Seq[Combination] = {
    val columns = categories.map(i => i -> groups(i)).toMap
    if (measures.label.isEmpty) CombinationSearch.dependent(columns, request.maxCombinations)
    else {
      val folds =
        if (folding.foldCol.isEmpty) Array.tabulate(sample.size)(_ % SearchFolds)
        else sample.foldGroups.ids.map(_ % SearchFolds)
      val ranges = Parallel.map(numbers)(i => Groups.ofRanges(sample.numbers(i), 16))
      val targets = measures.statistic match {
        case ClassWeights(0, _, _) =>
          val commonest = sample.labels
            .groupBy(identity)
            .toSeq
            .map { case (label, rows) => (-rows.length, label.toInt) }
            .sorted
          commonest.take(SearchedClasses).map { case (_, label) =>
            sample.labels.map(own => if (own == label) 1.0 else 0.0)
          }
        case _ => Seq(sample.labels)
      }
      new CombinationSearch(
        columns,
        ranges,
        () => new Residuals(targets, sample.weights, folds, SearchFolds))
        .best(request.maxCombinations)
    }
  }

  /** Keys count with their folds, and with what their parts take if no other key shares them. */
  private def demand(columns: Seq[Int]): Demand = {
    val folds = if (measures.label.isEmpty) 1 else folding.count
    val numbers = 8.0 * folds * (measures.statistic.width + request.budget.valueWidth)
    val parts = columns.map(i => 20 + 1.25 * survey.profiles(i).keyBytes).sum
    Allowance.demand(columns.map(groups).reduce(_ and _), survey.rows, 16 + numbers + parts)
  }
}

private[sparkcat] object TablePlanner {
  private val SearchFolds = 5
  private val SearchedClasses = 4
  private val BytesPerInput = 400.0

  /** Fewer different values than this are no sign of an id. */
  private val FewestIds = 20
  private val MaxVectorSize = 10000

  private final case class Role(name: String, reason: String) {
    def isCategory: Boolean = name.startsWith("category")
    def isNumber: Boolean = name.endsWith("number")
  }

  /** Of the column's first vector. */
  def sizeOf(vectors: Input, frame: DataFrame): Int = {
    val column = vectors.fields.head.in(frame)
    val size = frame
      .where(column.isNotNull)
      .select(column)
      .take(1)
      .headOption
      .fold(0)(_.getAs[Vector](0).size)
    if (size == 0 || size > MaxVectorSize)
      throw new IllegalArgumentException(
        s"Column '${vectors.name}' has vectors of size $size, and TableEncoder takes 1 to $MaxVectorSize entries into its dense one. " +
          "Name it in excludeCols, and add it with a VectorAssembler.")
    size
  }
}
