from django.urls import path

from memoryhub.web.forgetting import views

urlpatterns = [
    path("memories/<uuid:memory_id>/erase/", views.memory, name="erase_memory"),
    path("archive/<uuid:conversation_id>/erase/", views.conversation, name="erase_conversation"),
    path("settings/erasures/", views.erasures, name="erasures"),
    path("settings/erasures/user/", views.user, name="erase_user"),
    path("settings/erasures/<uuid:erasure_id>/", views.erasure, name="erasure"),
]
