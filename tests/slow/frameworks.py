"""One small RAG system in each of three real frameworks, with a model that is scripted.

python frameworks.py NAME FILE asks one of them under OpenInference, and writes its spans as OTLP.
"""

import json
import os
import re
import sys
from pathlib import Path

os.environ.update(HAYSTACK_TELEMETRY_ENABLED="false", LANGSMITH_TRACING="false")

PAGES = {
    "tip": "The Quarry Road tip closes at 5 pm.",
    "vans": "Vans need a permit for the Quarry Road tip.",
    "plots": "The Elm allotment has 48 plots.",
    "water": "Water at the Elm allotment is metered.",
}
ANSWERS = {
    "When does the tip close?": "It closes at 5 pm.",
    "How many plots has the allotment?": "It has 48.",
}


def ranked(question):
    words = set(re.findall(r"\w+", question.lower())) - {"the"}
    return sorted(PAGES, key=lambda id: -len(words & set(re.findall(r"\w+", PAGES[id].lower()))))


def scripted(prompt):
    return next(answer for question, answer in ANSWERS.items() if question in prompt)


def langchain():
    """It retrieves three pages, and an outer retriever keeps two."""
    from langchain_classic.chains import RetrievalQA, create_retrieval_chain
    from langchain_classic.chains.combine_documents import create_stuff_documents_chain
    from langchain_core.documents import Document
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.output_parsers import StrOutputParser
    from langchain_core.outputs import ChatGeneration, ChatResult
    from langchain_core.prompts import ChatPromptTemplate
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import RunnablePassthrough

    class Search(BaseRetriever):
        def _get_relevant_documents(self, query):
            return [Document(PAGES[id], metadata={"source": id}) for id in ranked(query)[:3]]

    class BestTwo(BaseRetriever):
        def _get_relevant_documents(self, query, *, run_manager):
            return Search().invoke(query, {"callbacks": run_manager.get_child()})[:2]

    class Model(BaseChatModel):
        @property
        def _llm_type(self):
            return "scripted"

        def _generate(self, messages, stop=None, **options):
            usage = {"input_tokens": 40, "output_tokens": 5, "total_tokens": 45}
            message = AIMessage(scripted(messages[-1].content), usage_metadata=usage)
            return ChatResult(generations=[ChatGeneration(message=message)])

    prompt = ChatPromptTemplate([("system", "Answer from these: {context}"), ("user", "{input}")])
    joined = BestTwo() | (lambda pages: "\n".join(page.page_content for page in pages))
    to_a_message = {"context": joined, "input": RunnablePassthrough()} | prompt | Model()
    chain = create_retrieval_chain(BestTwo(), create_stuff_documents_chain(Model(), prompt))
    return {
        "langchain": chain,
        "langchain_text": to_a_message | StrOutputParser(),
        "langchain_message": to_a_message,
        "langchain_qa": RetrievalQA.from_chain_type(Model(), retriever=BestTwo()),
        "langchain_function": lambda question: chain.invoke({"input": question}),
        "langchain_stream": lambda question: chain.stream({"input": question}),
    }


def llamaindex():
    """It retrieves three pages, and a reranker keeps two."""
    from llama_index.core import Settings
    from llama_index.core.llms import CompletionResponse, CustomLLM, LLMMetadata
    from llama_index.core.llms.callbacks import llm_completion_callback
    from llama_index.core.postprocessor.types import BaseNodePostprocessor
    from llama_index.core.query_engine import RetrieverQueryEngine
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import NodeWithScore, TextNode

    Settings.tokenizer = str.split  # its own would be downloaded

    class Search(BaseRetriever):
        def _retrieve(self, query_bundle):
            nodes = (TextNode(id_=id, text=PAGES[id]) for id in ranked(query_bundle.query_str)[:3])
            return [NodeWithScore(node=node, score=1.0) for node in nodes]

    class BestTwo(BaseNodePostprocessor):
        def _postprocess_nodes(self, nodes, query_bundle=None):
            return nodes[:2]

    class Model(CustomLLM):
        @property
        def metadata(self):
            return LLMMetadata()

        @llm_completion_callback()
        def complete(self, prompt, formatted=False, **options):
            return CompletionResponse(text=scripted(prompt))

        @llm_completion_callback()
        def stream_complete(self, prompt, formatted=False, **options):
            answer = scripted(prompt)
            return (CompletionResponse(text=answer[: n + 1], delta=c) for n, c in enumerate(answer))

    def engine(**options):
        return RetrieverQueryEngine.from_args(
            Search(), Model(), node_postprocessors=[BestTwo()], **options
        )

    return {"llamaindex": engine(), "llamaindex_stream": engine(streaming=True)}


def haystack():
    from haystack import Document, Pipeline, component
    from haystack.components.builders import AnswerBuilder, ChatPromptBuilder
    from haystack.dataclasses import ChatMessage

    @component
    class Search:
        @component.output_types(documents=list[Document])
        def run(self, query: str):
            return {"documents": [Document(id=id, content=PAGES[id]) for id in ranked(query)[:3]]}

    @component
    class BestTwo:
        @component.output_types(documents=list[Document])
        def run(self, documents: list[Document]):
            return {"documents": documents[:2]}

    @component
    class Model:
        @component.output_types(replies=list[ChatMessage])
        def run(self, messages: list[ChatMessage]):
            meta = {"usage": {"prompt_tokens": 40, "completion_tokens": 5}}
            return {"replies": [ChatMessage.from_assistant(scripted(messages[-1].text), meta=meta)]}

    template = [
        ChatMessage.from_user("{% for d in documents %}{{ d.content }}{% endfor %}{{ question }}")
    ]
    steps = {"search": Search(), "ranker": BestTwo(), "llm": Model(), "answers": AnswerBuilder()}
    steps["prompt"] = ChatPromptBuilder(template, required_variables="*")
    pipeline = Pipeline()
    for name, step in steps.items():
        pipeline.add_component(name, step)
    for link in (
        "search ranker",
        "ranker prompt.documents",
        "prompt llm",
        "llm answers",
        "ranker answers.documents",
    ):
        pipeline.connect(*link.split())

    def function(question):
        return pipeline.run({"query": question, "question": question})

    return {"haystack": pipeline, "haystack_function": function}


def __getattr__(name):
    """Each framework takes seconds to import, so only the one that is asked for is."""
    framework, _, _ = name.removeprefix("the_").partition("_")
    if not name.startswith("the_"):
        raise AttributeError(name)
    return globals()[framework]()[name.removeprefix("the_")]


def export_traces(name, file):
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    if name == "langchain":
        from openinference.instrumentation.langchain import LangChainInstrumentor as Instrumentor
    else:
        from openinference.instrumentation.llama_index import LlamaIndexInstrumentor as Instrumentor
    Instrumentor().instrument(tracer_provider=provider)
    systems = globals()[name]()
    for variant, system in systems.items():
        for question in ANSWERS:
            if name == "llamaindex":
                str(system.query(question))
            elif hasattr(system, "invoke"):
                system.invoke({"input": question} if variant == name else question)
            else:
                list(system(question))
    spans = exporter.get_finished_spans()
    Path(file).write_text(json.dumps(MessageToDict(encode_spans(spans))))
    Path(file).with_suffix(".console.json").write_text("\n".join(span.to_json() for span in spans))


if __name__ == "__main__":
    export_traces(*sys.argv[1:])
