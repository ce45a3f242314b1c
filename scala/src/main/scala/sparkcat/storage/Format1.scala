package sparkcat.storage

import com.fasterxml.jackson.databind.JsonNode

import sparkcat.statistics.{ClassWeights, ListPlace, Moments, Statistic, Summary, Weight}
import sparkcat.util.Json

private object Format1 {
  def statistic(className: String, model: JsonNode, cellWidth: Int): Statistic = {
    def inFit(param: String) = Option(model.required("fitParams").get(param))
      .fold("")(json => Json.parse(json.asText).asText)
    val weighted = inFit("weightCol").nonEmpty
    inFit("targetType") match {
      case "continuous" => Moments(weighted)
      case "binary" => ClassWeights(1, 2, weighted)
      case "multiclass" =>
        ClassWeights(0, model.required("classes").required("keys").size, weighted)
      case _ if cellWidth == 1 => Weight
      case _ => if (className.contains("Scaler")) Summary else ListPlace
    }
  }
}
